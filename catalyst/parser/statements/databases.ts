import { unsupported } from '../../../core/errors.ts';
import type { DatabaseStatement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { comment, properties } from './clauses.ts';

export const acceptDatabaseWord = (cursor: Cursor): boolean =>
  cursor.atName(1) && cursor.acceptOneOf('DATABASE', 'SCHEMA', 'NAMESPACE') !== undefined;

export function createDatabase(cursor: Cursor): DatabaseStatement {
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  let statement: DatabaseStatement & { action: 'create' } = {
    kind: 'database',
    action: 'create',
    ifNotExists,
    name: cursor.qualifiedName(),
  };
  for (;;) {
    if (cursor.at('COMMENT')) statement = { ...statement, comment: comment(cursor) };
    else if (cursor.accept('WITH', 'DBPROPERTIES') || cursor.accept('WITH', 'PROPERTIES'))
      statement = { ...statement, properties: properties(cursor) };
    else if (cursor.at('LOCATION')) throw unsupported({ feature: 'A database with a LOCATION' });
    else return statement;
  }
}

export const dropDatabase = (cursor: Cursor): DatabaseStatement => ({
  kind: 'database',
  action: 'drop',
  ifExists: cursor.accept('IF', 'EXISTS'),
  name: cursor.qualifiedName(),
  cascade: cursor.acceptOneOf('CASCADE', 'RESTRICT') === 'CASCADE',
});

export function use(cursor: Cursor): DatabaseStatement {
  acceptDatabaseWord(cursor);
  return { kind: 'database', action: 'use', name: cursor.qualifiedName() };
}
