/** CREATE FUNCTION and DROP FUNCTION. */
import { defineError, unsupported } from '../../../core/errors.ts';
import type { RoutineBody, RoutineParameter, RoutineStatement } from '../../syntax/routines.ts';
import type { WhenExists } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { expression } from '../expressions.ts';
import { QUERY_WORDS } from '../keywords.ts';
import { atSubquery, query } from '../queries.ts';
import { dataType, field } from '../types.ts';
import { comment } from './clauses.ts';

const notAQuery = defineError(
  'USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY',
  () => 'A function that returns a table must RETURN a query.',
);

const notNull = defineError(
  'USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS',
  () => 'A parameter of a function cannot be NOT NULL.',
);

function parameter(cursor: Cursor): RoutineParameter {
  const [name, type] = [cursor.name(), dataType(cursor)];
  if (cursor.at('NOT', 'NULL')) throw notNull({});
  comment(cursor);
  const value = cursor.accept('DEFAULT') ? expression(cursor) : undefined;
  comment(cursor);
  return { name, type, default: value };
}

/** The body is written out in each query, so nothing need be promised about it. */
const PROMISES = ['LANGUAGE SQL', 'DETERMINISTIC', 'NOT DETERMINISTIC', 'CONTAINS SQL', 'READS SQL DATA'];

function characteristics(cursor: Cursor): string | undefined {
  let text: string | undefined;
  do text = comment(cursor) ?? text;
  while (PROMISES.some((words) => cursor.accept(...words.split(' '))));
  if (cursor.at('AS') || cursor.at('LANGUAGE'))
    throw unsupported({ feature: 'CREATE FUNCTION in another language than SQL' });
  cursor.expect('RETURN');
  return text;
}

function resultAndBody(cursor: Cursor): RoutineBody & { comment: string | undefined } {
  const givesRows = cursor.accept('RETURNS', 'TABLE');
  const columns = givesRows && cursor.at('(') ? cursor.parenthesized(() => cursor.list(field)) : undefined;
  const type = !givesRows && cursor.accept('RETURNS') ? dataType(cursor) : undefined;
  const described = { comment: characteristics(cursor) };
  const atQuery = QUERY_WORDS.has(cursor.peek().key);
  if (givesRows && !atQuery && !atSubquery(cursor)) throw notAQuery({});
  if (givesRows) return { ...described, gives: 'rows', columns, body: query(cursor) };
  if (!atQuery) return { ...described, gives: 'value', type, body: expression(cursor) };
  return {
    ...described,
    gives: 'value',
    type,
    body: { kind: 'subquery', form: 'scalar', args: [], query: query(cursor) },
  };
}

export function createRoutine(cursor: Cursor, whenExists: WhenExists, isTemporary: boolean): RoutineStatement {
  const name = cursor.qualifiedName();
  const first = cursor.peek();
  const parameters = cursor.at('(') ? cursor.parenthesized(() => (cursor.at(')') ? [] : cursor.list(parameter))) : [];
  const body = resultAndBody(cursor);
  const { text, start, end } = cursor.originFrom(first);
  const definition = { name, parameters, ...body, text: text.slice(start, end) };
  return { kind: 'routine', action: 'create', isTemporary, whenExists, definition };
}

export function dropRoutine(cursor: Cursor, isTemporary: boolean): RoutineStatement {
  const ifExists = cursor.accept('IF', 'EXISTS');
  return { kind: 'routine', action: 'drop', isTemporary, ifExists, name: cursor.qualifiedName() };
}
