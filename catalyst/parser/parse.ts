import type { DataType, Schema } from '../../core/types.ts';
import type { Statement } from '../syntax/statements.ts';
import type { Term } from '../syntax/terms.ts';
import { type ArgumentLookup, Cursor } from './cursor.ts';
import { namedExpression } from './expressions.ts';
import { statement } from './statements.ts';
import { dataType, field } from './types.ts';

function parseAll<T>(cursor: Cursor, rule: (cursor: Cursor) => T): T {
  const result = rule(cursor);
  while (cursor.accept(';'));
  cursor.expectEnd();
  return result;
}

export const parseStatement = (text: string, findArgument?: ArgumentLookup): Statement =>
  parseAll(new Cursor(text, findArgument), statement);

/** Statements with semicolons between them. */
export function parseScript(text: string): Statement[] {
  return parseAll(new Cursor(text), (cursor) => {
    const statements = [statement(cursor)];
    while (cursor.accept(';')) if (!cursor.at(';') && cursor.peek().kind !== 'end') statements.push(statement(cursor));
    return statements;
  });
}

/** An expression, perhaps with an alias. */
export const parseExpression = (text: string): Term => parseAll(new Cursor(text), namedExpression);

export const parseDataType = (text: string): DataType => parseAll(new Cursor(text), dataType);

/** Columns as in CREATE TABLE: `id INT, name STRING`. */
export const parseSchema = (text: string): Schema => parseAll(new Cursor(text), (cursor) => cursor.list(field));
