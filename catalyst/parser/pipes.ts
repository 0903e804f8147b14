/** The operators that follow `|>`. */

import { defineError } from '../../core/errors.ts';
import { PIPE_INPUT, type PipeRelation, type Relation, type SelectRelation } from '../syntax/relations.ts';
import { nameTerm, type Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression, namedExpression } from './expressions.ts';
import { join } from './from.ts';
import { withHints } from './hints.ts';
import { withOrder } from './order-by.ts';
import { limited, queryPrimary, setOperator, where } from './queries.ts';
import { reshaped, sampled } from './table-operators.ts';
import { windowClause } from './windows.ts';

const windowAfterWhere = defineError(
  'NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE',
  () => '|> WHERE takes no WINDOW clause. Compute the window in an |> EXTEND before it.',
);

const limitAfterOrder = defineError(
  'MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS',
  () => 'Each pipe operator takes one clause. Put a |> before this one.',
);

const twoReshapes = defineError(
  'NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT',
  () => 'PIVOT and UNPIVOT are two pipe operators. Put a |> between them.',
);

export const pipeAggregateUnsupported = defineError(
  'UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE',
  (p: { what: string }) => `|> AGGREGATE does not support ${p.what}.`,
);

const piped = (
  input: Relation,
  operator: PipeRelation['operator'],
  select: Omit<SelectRelation, 'kind' | 'input'>,
): Relation => ({
  kind: 'pipe',
  input,
  operator,
  select: { kind: 'select', input: PIPE_INPUT, ...select },
});

function select(cursor: Cursor, input: Relation): Relation {
  const { hints } = cursor.peek();
  const distinct = cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const items = cursor.list(namedExpression);
  return piped(withHints(input, hints), 'SELECT', { items, distinct, windows: windowClause(cursor) });
}

/** Each assignment sees the ones before it. */
function set(cursor: Cursor, input: Relation): Relation {
  const assignment = (): Term => {
    const first = cursor.peek();
    const name = cursor.name();
    const origin = cursor.originFrom(first);
    cursor.expect('=');
    return { kind: 'alias', name, term: expression(cursor), origin };
  };
  return cursor.list(assignment).reduce((below, item) => piped(below, 'SET', { items: [item] }), input);
}

function drop(cursor: Cursor, input: Relation): Relation {
  const except = cursor.list(() => nameTerm(cursor.name()));
  return piped(input, 'DROP', { items: [{ kind: 'star', qualifier: [], except }] });
}

function aggregate(cursor: Cursor, input: Relation): Relation {
  const items = cursor.at('GROUP', 'BY') ? [] : cursor.list(namedExpression);
  if (!cursor.accept('GROUP', 'BY')) return piped(input, 'AGGREGATE', { items });
  if (cursor.at('ALL')) throw pipeAggregateUnsupported({ what: 'GROUP BY ALL' });
  const atSets = (): boolean => cursor.at('ROLLUP', '(') || cursor.at('CUBE', '(') || cursor.at('GROUPING', 'SETS');
  const groupBy = atSets() ? [] : cursor.list(namedExpression);
  if (atSets() || cursor.at('WITH')) throw pipeAggregateUnsupported({ what: 'grouping sets' });
  return piped(input, 'AGGREGATE', { items, groupBy });
}

const OPERATORS = new Map<string, (cursor: Cursor, input: Relation) => Relation>([
  ['SELECT', select],
  ['EXTEND', (cursor, input) => piped(input, 'EXTEND', { items: cursor.list(namedExpression) })],
  ['SET', set],
  ['DROP', drop],
  ['AGGREGATE', aggregate],
  ['AS', (cursor, input) => ({ kind: 'alias', input, name: cursor.name() })],
]);

/** The operators that are spelt as the clauses of a plain query are. */
function clause(cursor: Cursor, input: Relation): Relation {
  const { key } = cursor.peek();
  if (key === 'WHERE') {
    const filter = where(cursor, input);
    if (cursor.at('WINDOW')) throw windowAfterWhere({});
    return filter;
  }
  const turned = reshaped(cursor, input);
  if (turned && cursor.at(key === 'PIVOT' ? 'UNPIVOT' : 'PIVOT')) throw twoReshapes({});
  if (turned) return turned;
  const operator = setOperator(cursor, 'UNION', 'EXCEPT', 'MINUS', 'INTERSECT');
  if (operator) return { ...operator, inputs: [input, queryPrimary(cursor)] };

  // Extending by nothing keeps a sort from seeing the input of a select list before it.
  const finished = input.kind === 'select' ? piped(input, 'EXTEND', { items: [] }) : input;
  const sorted = withOrder(cursor, finished);
  if (sorted === finished) return join(cursor, input) ?? limited(cursor, sampled(cursor, input));
  if (cursor.at('LIMIT') || cursor.at('OFFSET')) throw limitAfterOrder({});
  return sorted;
}

export function pipeOperator(cursor: Cursor, input: Relation): Relation {
  const first = cursor.peek();
  const operator = OPERATORS.get(first.key);
  if (operator) cursor.next();
  const result = (operator ?? clause)(cursor, input);
  if (cursor.peek() === first) throw cursor.unexpected('a pipe operator, such as SELECT, WHERE or AGGREGATE');
  return { ...result, origin: cursor.originFrom(first) };
}
