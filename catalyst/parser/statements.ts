import { unsupported } from '../../core/errors.ts';
import type { ExplainMode, Statement } from '../syntax/statements.ts';
import type { Cursor } from './cursor.ts';
import { QUERY_WORDS } from './keywords.ts';
import { query } from './queries.ts';
import { analyzeTable } from './statements/analyze.ts';
import { create, drop } from './statements/definitions.ts';
import { atInsert, insert } from './statements/insert.ts';

function cache(cursor: Cursor): Statement {
  cursor.accept('LAZY');
  cursor.expect('TABLE');
  const name = cursor.qualifiedName();
  const hasQuery = cursor.accept('AS') || QUERY_WORDS.has(cursor.peek().key);
  return { kind: 'cache', name, query: hasQuery ? query(cursor) : undefined };
}

function uncache(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  const ifExists = cursor.accept('IF', 'EXISTS');
  return { kind: 'uncache', ifExists, name: cursor.qualifiedName() };
}

const EXPLAIN_MODES = new Map<string, ExplainMode>([
  ['FORMATTED', 'physical'],
  ['EXTENDED', 'extended'],
  ['COST', 'cost'],
  ['RULES', 'rules'],
  ['ANALYZE', 'analyze'],
]);

function explain(cursor: Cursor): Statement {
  if (cursor.at('CODEGEN')) throw unsupported({ feature: 'EXPLAIN CODEGEN' });
  const mode = EXPLAIN_MODES.get(cursor.peek().key);
  if (mode) cursor.next();
  return { kind: 'explain', mode: mode ?? 'physical', query: query(cursor) };
}

/** By their first word. */
const COMMANDS = new Map<string, (cursor: Cursor) => Statement>([
  ['CREATE', create],
  ['DROP', drop],
  ['ANALYZE', analyzeTable],
  ['CACHE', cache],
  ['UNCACHE', uncache],
  ['EXPLAIN', explain],
]);

export function statement(cursor: Cursor): Statement {
  if (atInsert(cursor)) return insert(cursor);
  const { key } = cursor.peek();
  const command = COMMANDS.get(key);
  if (command) cursor.next();
  else if (key !== '(' && !QUERY_WORDS.has(key)) throw cursor.unexpected('a query or a statement, such as SELECT');
  return command?.(cursor) ?? { kind: 'query', query: query(cursor) };
}
