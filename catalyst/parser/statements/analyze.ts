import type { Statement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';

/** `ANALYZE TABLE name COMPUTE STATISTICS [NOSCAN | FOR ALL COLUMNS | FOR COLUMNS a, b]` */
export function analyzeTable(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  const name = cursor.qualifiedName();
  if (cursor.accept('COMPUTE')) cursor.expect('STATISTICS');
  const scans = !cursor.accept('NOSCAN');
  const isListed = scans && !cursor.accept('FOR', 'ALL', 'COLUMNS') && cursor.accept('FOR', 'COLUMNS');
  return { kind: 'analyze', name, scans, columns: isListed ? cursor.list(() => cursor.name()) : [] };
}
