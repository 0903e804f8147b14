import { sqlTypeName } from '../../core/types.ts';
import { literal } from '../expressions/expression.ts';
import { isOperator, printExpression } from '../expressions/print.ts';
import type { CallTerm, Term } from './terms.ts';
import type { FrameEdge, WindowReference } from './windows.ts';

const PREFIX_OPERATORS: Readonly<Record<string, string>> = { not: 'NOT', negative: '-', positive: '+' };
const POSTFIX_OPERATORS: Readonly<Record<string, string>> = { isnull: 'IS NULL', isnotnull: 'IS NOT NULL' };

function spellCall({ name, args, distinct, filter }: CallTerm): string {
  const parts = args.map((arg) => (arg.kind === 'star' && name === 'count' ? '1' : spell(arg)));
  if (Object.hasOwn(PREFIX_OPERATORS, name)) return `(${PREFIX_OPERATORS[name]} ${parts[0]})`;
  if (Object.hasOwn(POSTFIX_OPERATORS, name)) return `(${parts[0]} ${POSTFIX_OPERATORS[name]})`;
  if (name === '[]') return `${parts[0]}[${parts[1]}]`;
  if (name === '.') return parts.join('.');
  if (name === 'in') return `(${parts[0]} IN (${parts.slice(1).join(', ')}))`;
  if (isOperator(name) && parts.length > 1) return `(${parts.join(` ${name.toUpperCase()} `)})`;
  return `${name}(${distinct ? 'DISTINCT ' : ''}${parts.join(', ')})${filter ? ` FILTER (WHERE ${spell(filter)})` : ''}`;
}

function spellEdge({ side, distance }: FrameEdge): string {
  return side === 'current' ? 'CURRENT ROW' : `${distance ? spell(distance) : 'UNBOUNDED'} ${side.toUpperCase()}`;
}

function spellWindow(window: WindowReference): string {
  if (typeof window === 'string') return window;
  const { partitionBy, orders, frame } = window;
  const keys = orders.map(({ term, descending }) => `${spell(term)}${descending ? ' DESC' : ''}`);
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(spell).join(', ')}`,
    keys.length > 0 && `ORDER BY ${keys.join(', ')}`,
    frame && `${frame.unit.toUpperCase()} BETWEEN ${spellEdge(frame.start)} AND ${spellEdge(frame.end)}`,
  ];
  return `(${clauses.filter(Boolean).join(' ')})`;
}

function spell(term: Term): string {
  switch (term.kind) {
    case 'literal':
      return typeof term.value === 'string' ? term.value : printExpression(literal(term.value, term.type));
    case 'typedText':
      return `${sqlTypeName(term.type)} '${term.text}'`;
    case 'name':
      return term.parts[term.parts.length - 1];
    case 'star':
      return '*';
    case 'call':
      return term.over ? `${spellCall(term)} OVER ${spellWindow(term.over)}` : spellCall(term);
    case 'cast':
      return `${term.orNull ? 'TRY_' : ''}CAST(${spell(term.term)} AS ${sqlTypeName(term.type)})`;
    case 'lambda':
      return `lambdafunction(${[spell(term.body), ...term.parameters].join(', ')})`;
    case 'alias':
      return term.name;
    case 'subquery':
      return {
        scalar: 'scalarsubquery()',
        exists: 'exists()',
        in: `(${term.args.map(spell).join(', ')} IN (listquery()))`,
      }[term.form];
  }
}

/** The name of the column that a select item gives. A cast of a column keeps that column's name. */
export function outputName(term: Term): string {
  let inner = term;
  while (inner.kind === 'cast') inner = inner.term;
  return spell(inner.kind === 'name' ? inner : term);
}
