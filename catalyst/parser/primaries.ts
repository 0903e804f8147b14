/** The operands of operators: literals, names, calls and bracketed forms. */

import { atOrigin } from '../../core/errors.ts';
import { Text } from '../../core/types.ts';
import { callTerm, literalTerm, type Term } from '../syntax/terms.ts';
import { argumentList } from './arguments.ts';
import type { Cursor } from './cursor.ts';
import { unitForms } from './datetime-forms.ts';
import { expression, namedExpression, orderTerm, valueExpression } from './expressions.ts';
import { atOperandName } from './keywords.ts';
import { rejectLeftOut } from './left-out.ts';
import { literal } from './literals.ts';
import { atParameter, parameter } from './parameters.ts';
import { atSubquery, query } from './queries.ts';
import { overlay, position, trim } from './string-forms.ts';
import { columnName } from './table-operators.ts';
import { dataType } from './types.ts';
import { windowed } from './windows.ts';

export function primary(cursor: Cursor): Term {
  const first = cursor.peek();
  let term = atOrigin(cursor.originFrom(first), () => operand(cursor));
  for (;;) {
    term = { ...term, origin: cursor.originFrom(first) };
    rejectLeftOut(cursor, 'afterValue');
    if (cursor.accept('::')) term = { kind: 'cast', term, type: dataType(cursor) };
    else if (cursor.accept('.')) term = callTerm('.', term, literalTerm(cursor.name(), Text));
    else if (cursor.accept('[')) {
      term = callTerm('[]', term, cursor.nested(valueExpression));
      cursor.expect(']');
    } else return term;
  }
}

function lambda(cursor: Cursor): Term {
  const parameters = cursor.at('(') ? cursor.nameList() : [cursor.name()];
  cursor.expect('->');
  return { kind: 'lambda', parameters, body: cursor.nested(expression) };
}

function atLambda(cursor: Cursor): boolean {
  if (!cursor.at('(')) return cursor.atName() && cursor.peek(1).key === '->';
  let last = 1;
  while (cursor.atName(last) && cursor.peek(last + 1).key === ',') last += 2;
  return cursor.peek(last + 1).key === ')' && cursor.peek(last + 2).key === '->';
}

function operand(cursor: Cursor): Term {
  const { key } = cursor.peek();
  if (atLambda(cursor)) return lambda(cursor);
  const constant = literal(cursor);
  if (constant) return constant;
  if (atParameter(cursor)) {
    const argument = parameter(cursor);
    return 'relation' in argument
      ? { kind: 'subquery', form: 'scalar', args: [], query: argument.relation }
      : argument.term();
  }
  if (cursor.accept('*')) return star(cursor, []);
  if (atSubquery(cursor)) return { kind: 'subquery', form: 'scalar', args: [], query: cursor.parenthesized(query) };
  if (key === '(') {
    const items = cursor.parenthesized(() => cursor.list(namedExpression));
    return items.length === 1 ? items[0] : callTerm('struct', ...items);
  }
  if (cursor.accept('CASE')) return cursor.nested(caseExpression);
  if (atSubquery(cursor, 1) && cursor.accept('EXISTS')) {
    return { kind: 'subquery', form: 'exists', args: [], query: cursor.parenthesized(query) };
  }
  if (!atOperandName(cursor)) {
    throw cursor.unexpected('an expression');
  }
  if (cursor.accept('GROUPING__ID')) return callTerm('grouping_id');
  const parts = cursor.qualifiedName();
  if (cursor.at('(')) return functionCall(cursor, parts.join('.').toLowerCase());
  return cursor.accept('.', '*') ? star(cursor, parts) : { kind: 'name', parts };
}

function star(cursor: Cursor, qualifier: string[]): Term {
  if (atSubquery(cursor, 1) || !cursor.at('EXCEPT', '(')) return { kind: 'star', qualifier };
  cursor.next();
  return { kind: 'star', qualifier, except: cursor.parenthesized(() => cursor.list(columnName)) };
}

function caseExpression(cursor: Cursor): Term {
  const subject = cursor.at('WHEN') ? undefined : expression(cursor);
  const args: Term[] = [];
  do {
    cursor.expect('WHEN');
    const test = expression(cursor);
    cursor.expect('THEN');
    args.push(subject ? { ...callTerm('=', subject, test), origin: test.origin } : test, expression(cursor));
  } while (cursor.at('WHEN'));
  if (cursor.accept('ELSE')) args.push(expression(cursor));
  cursor.expect('END');
  return { kind: 'call', name: 'when', args };
}

function functionCall(cursor: Cursor, name: string): Term {
  let term = cursor.parenthesized(() => (SPECIAL_FORMS.get(name) ?? plainArguments)(cursor, name));
  if (term.kind !== 'call') return term;
  if (cursor.accept('WITHIN', 'GROUP', '(', 'ORDER', 'BY')) {
    term = { ...term, withinGroup: cursor.nested(() => cursor.list(orderTerm)) };
    cursor.expect(')');
  }
  if (!cursor.accept('FILTER', '(', 'WHERE')) return windowed(cursor, term);
  const filter = cursor.nested(expression);
  cursor.expect(')');
  return windowed(cursor, { ...term, filter });
}

function plainArguments(cursor: Cursor, name: string): Term {
  const distinct = ![')', ','].includes(cursor.peek(1).key) && cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  return { kind: 'call', name, distinct, ...argumentList(cursor) };
}

function cast(cursor: Cursor, name: string): Term {
  const term = expression(cursor);
  cursor.expect('AS');
  return { kind: 'cast', term, type: dataType(cursor), orNull: name === 'try_cast' };
}

function extract(cursor: Cursor, name: string): Term {
  if (cursor.peek(1).key !== 'FROM') return plainArguments(cursor, name);
  const field = literalTerm(cursor.next().value, Text);
  cursor.expect('FROM');
  return callTerm(name, field, valueExpression(cursor));
}

function substring(cursor: Cursor, name: string): Term {
  const args = [expression(cursor)];
  while (cursor.acceptOneOf(',', args.length === 1 ? 'FROM' : 'FOR')) args.push(expression(cursor));
  return callTerm(name, ...args);
}

function firstOrLast(cursor: Cursor, name: string): Term {
  const term = plainArguments(cursor, name);
  return term.kind === 'call' && cursor.accept('IGNORE', 'NULLS') ? { ...term, ignoreNulls: true } : term;
}

/** Functions that have keywords between their parentheses. */
const SPECIAL_FORMS = new Map<string, (cursor: Cursor, name: string) => Term>([
  ['struct', (cursor, name) => callTerm(name, ...(cursor.at(')') ? [] : cursor.list(namedExpression)))],
  ['cast', cast],
  ['try_cast', cast],
  ['extract', extract],
  ...unitForms(),
  ['first', firstOrLast],
  ['last', firstOrLast],
  ['any_value', firstOrLast],
  ['substring', substring],
  ['substr', substring],
  ['trim', trim],
  ['position', position],
  ['overlay', overlay],
]);
