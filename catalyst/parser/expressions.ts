/** Operators, by precedence climbing. */
import { Bool, Text } from '../../core/types.ts';
import { callTerm, literalTerm, type OrderTerm, type Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { atBareAlias } from './keywords.ts';
import { atParameter, parameter } from './parameters.ts';
import { primary } from './primaries.ts';
import { atSubquery, query } from './queries.ts';

/** From the loosest to the tightest. */
const OPERATOR_LEVELS = [
  ['=', '==', '<>', '!=', '<', '<=', '>', '>=', '<=>', '!<', '!>'],
  ['|'],
  ['^'],
  ['&'],
  ['<<', '>>', '>>>'],
  ['+', '-', '||'],
  ['*', '/', '%', 'DIV'],
];

const LEVEL_OF = new Map(OPERATOR_LEVELS.flatMap((operators, level) => operators.map((key) => [key, level] as const)));
const SYNONYMS: Readonly<Record<string, string>> = { '!<': '>=', '!>': '<=', DIV: 'div' };
const PREFIXES: Readonly<Record<string, string>> = { '-': 'negative', '+': 'positive', '~': '~' };

export const expression = (cursor: Cursor): Term => connective(cursor, 'OR', () => connective(cursor, 'AND', negation));

/** All operands go into one call, so that a long chain is wide and not deep. */
function connective(cursor: Cursor, key: 'AND' | 'OR', operand: (cursor: Cursor) => Term): Term {
  const first = cursor.peek();
  const args = [operand(cursor)];
  while (cursor.accept(key)) args.push(operand(cursor));
  return args.length === 1
    ? args[0]
    : { kind: 'call', name: key.toLowerCase(), args, origin: cursor.originFrom(first) };
}

function negation(cursor: Cursor): Term {
  const first = cursor.peek();
  if (cursor.acceptOneOf('NOT', '!'))
    return { ...callTerm('not', cursor.nested(negation)), origin: cursor.originFrom(first) };
  const value = valueExpression(cursor);
  const isNegated = ['NOT', '!'].includes(cursor.peek().key) && PREDICATES.has(cursor.peek(1).key);
  if (isNegated) cursor.next();
  if (atLikeList(cursor)) return { ...likeList(cursor, value, isNegated), origin: cursor.originFrom(first) };
  const parse = PREDICATES.get(cursor.peek().key);
  if (!parse) return value;
  const test = { ...parse(cursor, value, cursor.next().key), origin: cursor.originFrom(first) };
  return isNegated ? callTerm('not', test) : test;
}

function between(cursor: Cursor, value: Term): Term {
  const low = valueExpression(cursor);
  cursor.expect('AND');
  return callTerm('between', value, low, valueExpression(cursor));
}

function inList(cursor: Cursor, value: Term): Term {
  if (atSubquery(cursor)) {
    const args = value.kind === 'call' && value.name === 'struct' ? value.args : [value];
    return { kind: 'subquery', form: 'in', args, query: cursor.parenthesized(query) };
  }
  const wrapped =
    cursor.at('(') && atParameter(cursor, 1) && cursor.afterParentheses(0) === (cursor.peek(1).key === '?' ? 3 : 4);
  if (!wrapped && !atParameter(cursor))
    return { ...callTerm('in'), args: [value, ...cursor.parenthesized(() => cursor.list(expression))] };
  const argument = wrapped ? cursor.parenthesized(parameter) : parameter(cursor);
  if ('relation' in argument) return { kind: 'subquery', form: 'in', args: [value], query: argument.relation };
  return argument.terms.length === 0
    ? literalTerm(false, Bool)
    : { ...callTerm('in'), args: [value, ...argument.terms] };
}

function like(cursor: Cursor, value: Term, key: string): Term {
  const pattern = valueExpression(cursor);
  const escapes = key.endsWith('LIKE') && cursor.accept('ESCAPE') ? [literalTerm(cursor.string(), Text)] : [];
  return callTerm(key.toLowerCase(), value, pattern, ...escapes);
}

const atLikeList = (cursor: Cursor): boolean =>
  (cursor.at('LIKE') || cursor.at('ILIKE')) &&
  ['ANY', 'SOME', 'ALL'].includes(cursor.peek(1).key) &&
  cursor.peek(2).key === '(';

/** `LIKE ANY (…)` or `LIKE ALL (…)`. A NOT applies to each pattern, and not to the whole. */
function likeList(cursor: Cursor, value: Term, isNegated: boolean): Term {
  const name = cursor.next().key.toLowerCase();
  const joiner = cursor.next().key === 'ALL' ? 'and' : 'or';
  const matches = cursor.parenthesized(() => cursor.list(expression)).map((pattern) => callTerm(name, value, pattern));
  const tests = isNegated ? matches.map((match) => callTerm('not', match)) : matches;
  return tests.length === 1 ? tests[0] : callTerm(joiner, ...tests);
}

function is(cursor: Cursor, value: Term): Term {
  const isNegated = cursor.acceptOneOf('NOT', '!') !== undefined;
  const key = cursor.expectOneOf('NULL', 'UNKNOWN', 'TRUE', 'FALSE', 'DISTINCT');
  if (key === 'NULL' || key === 'UNKNOWN') return callTerm(isNegated ? 'isnotnull' : 'isnull', value);
  if (key === 'DISTINCT') cursor.expect('FROM');
  const same = callTerm('<=>', value, key === 'DISTINCT' ? valueExpression(cursor) : literalTerm(key === 'TRUE', Bool));
  return isNegated === (key === 'DISTINCT') ? same : callTerm('not', same);
}

const PREDICATES = new Map<string, (cursor: Cursor, value: Term, key: string) => Term>([
  ['BETWEEN', between],
  ['IN', inList],
  ['LIKE', like],
  ['ILIKE', like],
  ['RLIKE', like],
  ['REGEXP', like],
  ['IS', is],
]);

/** An expression without AND, OR, NOT or a predicate outside parentheses. */
export function valueExpression(cursor: Cursor, loosest = 0): Term {
  const first = cursor.peek();
  let left = prefixed(cursor);
  for (
    let level = LEVEL_OF.get(cursor.peek().key);
    level !== undefined && level >= loosest;
    level = LEVEL_OF.get(cursor.peek().key)
  ) {
    const { key } = cursor.next();
    left = {
      ...callTerm(SYNONYMS[key] ?? key, left, valueExpression(cursor, level + 1)),
      origin: cursor.originFrom(first),
    };
  }
  return left;
}

function prefixed(cursor: Cursor): Term {
  const first = cursor.peek();
  const isNegativeNumber = first.key === '-' && cursor.peek(1).kind === 'number';
  if (first.kind !== 'symbol' || !PREFIXES[first.key] || isNegativeNumber) return primary(cursor);
  cursor.next();
  return { ...callTerm(PREFIXES[first.key], cursor.nested(prefixed)), origin: cursor.originFrom(first) };
}

/** A name after AS, or one that cannot be taken for the next clause. */
export function optionalAlias(cursor: Cursor): string | undefined {
  return cursor.accept('AS') || atBareAlias(cursor) ? cursor.name() : undefined;
}

export function namedExpression(cursor: Cursor): Term {
  const term = expression(cursor);
  if (cursor.at('AS', '(')) {
    cursor.next();
    const names = cursor.nameList();
    return { kind: 'alias', term, name: names[0], names, origin: term.origin };
  }
  const name = optionalAlias(cursor);
  return name === undefined ? term : { kind: 'alias', term, name, origin: term.origin };
}

export function orderTerm(cursor: Cursor): OrderTerm {
  const term = expression(cursor);
  const descending = cursor.acceptOneOf('ASC', 'DESC') === 'DESC';
  const nullsFirst = cursor.accept('NULLS') ? cursor.expectOneOf('FIRST', 'LAST') === 'FIRST' : undefined;
  return { term, descending, nullsFirst };
}
