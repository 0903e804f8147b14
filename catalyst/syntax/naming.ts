import { sqlTypeName } from '../../core/types.ts';
import { literal } from '../expressions/expression.ts';
import { isOperator, printExpression } from '../expressions/print.ts';
import type { CallTerm, Term } from './terms.ts';
import type { FrameEdge, WindowReference } from './windows.ts';

/** Functions whose names Spark prints in capitals. */
const CAPITALS =
  /^(a?(cos|sin|tan)h?|atan2|cbrt|ceil|cot|csc|degrees|e|exp|expm1|floor|hypot|log|log10|log1p|log2|pi|power|radians|sec|signum|sqrt|rlike|regexp|regexp_like|rank|dense_rank|percent_rank)$/;

type Spelling = (parts: readonly string[]) => string;

const differs: Spelling = ([a, b]) => `(NOT (${a} = ${b}))`;

function spellCase(parts: readonly string[]): string {
  const words = parts.map((part, i) => `${i % 2 === 1 ? 'THEN' : i === parts.length - 1 ? 'ELSE' : 'WHEN'} ${part}`);
  return `CASE ${words.join(' ')} END`;
}

/** The calls that are neither `name(a, b)` nor `(a name b)`. */
const SPELLINGS = new Map<string, Spelling>([
  ['not', ([a]) => `(NOT ${a})`],
  ['negative', ([a]) => `(- ${a})`],
  ['positive', ([a]) => `(+ ${a})`],
  ['~', ([a]) => `~${a}`],
  ['isnull', ([a]) => `(${a} IS NULL)`],
  ['isnotnull', ([a]) => `(${a} IS NOT NULL)`],
  ['==', ([a, b]) => `(${a} = ${b})`],
  ['!=', differs],
  ['<>', differs],
  ['div', ([a, b]) => `(${a} div ${b})`],
  ['||', (parts) => `concat(${parts.join(', ')})`],
  ['[]', ([a, b]) => `${a}[${b}]`],
  ['.', (parts) => parts.join('.')],
  ['in', ([a, ...list]) => `(${a} IN (${list.join(', ')}))`],
  ['like', ([a, b, mark]) => `${a} LIKE ${b}${mark === undefined ? '' : ` ESCAPE '${mark}'`}`],
  ['if', (parts) => `(IF(${parts.join(', ')}))`],
  ['when', spellCase],
  ['extract', ([field, source]) => `extract(${field} FROM ${source})`],
]);

function spellCall({ name, args, distinct, filter }: CallTerm): string {
  const parts = args.map((arg) => (arg.kind === 'star' && name === 'count' ? '1' : spell(arg)));
  const spelling = SPELLINGS.get(name);
  if (spelling) return spelling(parts);
  if (isOperator(name) && parts.length > 1) return parts.reduce((a, b) => `(${a} ${name.toUpperCase()} ${b})`);
  const call = `${CAPITALS.test(name) ? name.toUpperCase() : name}(${distinct ? 'DISTINCT ' : ''}${parts.join(', ')})`;
  return filter ? `${call} FILTER (WHERE ${spell(filter)})` : call;
}

function spellEdge({ side, distance }: FrameEdge): string {
  return side === 'current' ? 'CURRENT ROW' : `${distance ? spell(distance) : 'UNBOUNDED'} ${side.toUpperCase()}`;
}

/** Functions that count rows, whatever frame an ORDER BY would imply. */
const RANKING = /^(row_number|rank|dense_rank|percent_rank|ntile)$/;

function spellWindow(window: WindowReference, name: string): string {
  if (typeof window === 'string') return window;
  const { partitionBy, orders, frame } = window;
  const keys = orders.map(
    ({ term, descending, nullsFirst = !descending }) =>
      `${spell(term)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
  );
  const impliedUnit = keys.length === 0 || RANKING.test(name) ? 'ROWS' : 'RANGE';
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(spell).join(', ')}`,
    keys.length > 0 && `ORDER BY ${keys.join(', ')}`,
    frame
      ? `${frame.unit.toUpperCase()} BETWEEN ${spellEdge(frame.start)} AND ${spellEdge(frame.end)}`
      : `${impliedUnit} BETWEEN UNBOUNDED PRECEDING AND ${keys.length > 0 ? 'CURRENT ROW' : 'UNBOUNDED FOLLOWING'}`,
  ];
  return `(${clauses.filter(Boolean).join(' ')})`;
}

function spell(term: Term): string {
  switch (term.kind) {
    case 'literal':
      if (term.value instanceof Uint8Array) return `X'${Buffer.from(term.value).toString('hex').toUpperCase()}'`;
      return typeof term.value === 'string' ? term.value : printExpression(literal(term.value, term.type));
    case 'typedText':
      return `${sqlTypeName(term.type)} '${term.text}'`;
    case 'name':
      return term.parts[term.parts.length - 1];
    case 'star':
      return '*';
    case 'call':
      return term.over ? `${spellCall(term)} OVER ${spellWindow(term.over, term.name)}` : spellCall(term);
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
  if (term.kind === 'call' && term.name === 'window') return 'window';
  let inner = term;
  while (inner.kind === 'cast') inner = inner.term;
  return spell(inner.kind === 'name' ? inner : term);
}
