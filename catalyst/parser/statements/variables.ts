/** DECLARE, SET VARIABLE and EXECUTE IMMEDIATE. */
import { defineError } from '../../../core/errors.ts';
import type { ExecuteImmediate, VariableStatement } from '../../syntax/routines.ts';
import type { Name } from '../../syntax/statements.ts';
import type { Term } from '../../syntax/terms.ts';
import type { Cursor } from '../cursor.ts';
import { expression, namedExpression } from '../expressions.ts';
import { query } from '../queries.ts';
import { dataType } from '../types.ts';

const untypedVariable = defineError(
  'INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED',
  () => 'A variable needs a type or a default value.',
);

const names = (cursor: Cursor): Name[] => cursor.list(() => cursor.qualifiedName());

export function declare(cursor: Cursor): VariableStatement {
  const replace = cursor.accept('OR', 'REPLACE');
  if (cursor.atName(1)) cursor.acceptOneOf('VARIABLE', 'VAR');
  const declared = names(cursor);
  const type = cursor.atName() && !cursor.at('DEFAULT') ? dataType(cursor) : undefined;
  const value = cursor.acceptOneOf('DEFAULT', '=') && expression(cursor);
  if (!type && !value) throw untypedVariable({});
  return { kind: 'variable', action: 'declare', names: declared, replace, type, default: value };
}

function assignment(cursor: Cursor): [Name, Term | undefined] {
  const name = cursor.qualifiedName();
  cursor.expect('=');
  return [name, cursor.accept('DEFAULT') ? undefined : expression(cursor)];
}

export function setVariables(cursor: Cursor): VariableStatement {
  if (!cursor.at('(')) return { kind: 'variable', action: 'set', assignments: cursor.list(assignment) };
  const targets = cursor.parenthesized(names);
  cursor.expect('=');
  return { kind: 'variable', action: 'setFromQuery', names: targets, query: cursor.parenthesized(query) };
}

export function dropVariable(cursor: Cursor): VariableStatement {
  return { kind: 'variable', action: 'drop', ifExists: cursor.accept('IF', 'EXISTS'), name: cursor.qualifiedName() };
}

function usingList(cursor: Cursor): Term[] {
  const terms = (): Term[] => cursor.list(namedExpression);
  const after = cursor.at('(') ? cursor.peek(cursor.afterParentheses(0)) : undefined;
  const isEnclosed = (after?.kind === 'end' || after?.key === ';') && cursor.peek(1).key !== 'SELECT';
  return isEnclosed ? cursor.parenthesized(terms) : terms();
}

export function executeImmediate(cursor: Cursor): ExecuteImmediate {
  cursor.expect('IMMEDIATE');
  const text = expression(cursor);
  const into = cursor.accept('INTO') ? names(cursor) : undefined;
  return { kind: 'execute', text, into, using: cursor.accept('USING') ? usingList(cursor) : [] };
}
