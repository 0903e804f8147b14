import { unsupported } from '../../core/errors.ts';
import type { ExplainMode, Statement } from '../syntax/statements.ts';
import type { Cursor } from './cursor.ts';
import { QUERY_WORDS } from './keywords.ts';
import { query } from './queries.ts';
import { alter } from './statements/alter.ts';
import { analyzeTable } from './statements/analyze.ts';
import { cache, clearCache, refresh, uncache } from './statements/caching.ts';
import { use } from './statements/databases.ts';
import { create, drop } from './statements/definitions.ts';
import { atInsert, insert, truncate } from './statements/insert.ts';
import { describe, show } from './statements/inspection.ts';
import { optimize, vacuum } from './statements/layouts.ts';
import { reset, set } from './statements/settings.ts';
import { declare, executeImmediate } from './statements/variables.ts';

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
  ['ALTER', alter],
  ['TRUNCATE', truncate],
  ['OPTIMIZE', optimize],
  ['VACUUM', vacuum],
  ['USE', use],
  ['SET', set],
  ['RESET', reset],
  ['SHOW', show],
  ['DESCRIBE', describe],
  ['DESC', describe],
  ['REFRESH', refresh],
  ['CLEAR', clearCache],
  ['CACHE', cache],
  ['UNCACHE', uncache],
  ['EXPLAIN', explain],
  ['DECLARE', declare],
  ['EXECUTE', executeImmediate],
]);

const LEFT_OUT = new Set('UPDATE DELETE MERGE BEGIN CALL LOAD MSCK COMMENT GRANT REVOKE'.split(' '));

export function statement(cursor: Cursor): Statement {
  if (atInsert(cursor)) return insert(cursor);
  const { key } = cursor.peek();
  if (LEFT_OUT.has(key)) throw unsupported({ feature: `The ${key} statement` });
  const command = COMMANDS.get(key);
  if (command) cursor.next();
  else if (key !== '(' && !QUERY_WORDS.has(key)) throw cursor.unexpected('a query or a statement, such as SELECT');
  return command?.(cursor) ?? { kind: 'query', query: query(cursor) };
}
