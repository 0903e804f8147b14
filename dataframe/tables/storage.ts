import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { TableOpener } from '../../core/connector/table.ts';
import type { ActionOptions } from '../engine.ts';

/** Where the rows of one table are kept. Writes come one at a time, and one that fails changes nothing. */
export interface TableStorage {
  /** The rows as they are now. Later writes do not change what it gave. */
  readonly open: TableOpener;
  /** `rows` has the table's columns, and may read the table itself. */
  write(rows: Relation, mode: 'append' | 'replace', options: ActionOptions): Promise<void>;
  drop(): Promise<void>;
}
