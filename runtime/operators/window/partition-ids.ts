import { type Attribute, newColumn } from '../../../catalyst/expressions/expression.ts';
import { Int } from '../../../core/types.ts';
import { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { flatVector } from '../../vectors/vector.ts';
import { groupFinder } from '../aggregate/find-groups.ts';
import { GroupLayout } from '../aggregate/group-layout.ts';
import { GroupTable } from '../aggregate/group-table.ts';

/** Partitions need no order among themselves, so a hash table gives each a number, which sorts faster than its keys. */
export class PartitionIds {
  readonly column = newColumn('partition', { type: Int, nullable: false });
  private readonly table: GroupTable;
  private readonly findGroups: (chunk: Chunk) => void;

  constructor(workspace: Workspace, keys: readonly Attribute[]) {
    this.table = new GroupTable(workspace, keys, new GroupLayout(keys, []));
    this.findGroups = groupFinder(workspace, keys, this.table);
  }

  clear(): void {
    this.table.clear();
  }

  /** `chunk` with `column` added. */
  apply(chunk: Chunk): Chunk {
    this.findGroups(chunk);
    const ids = flatVector('i32', this.table.found.address);
    return new Chunk(chunk.count, (column) => (column.id === this.column.id ? ids : chunk.column(column)));
  }
}
