import { type Attribute, newColumn } from '../../../catalyst/expressions/expression.ts';
import { Int } from '../../../core/types.ts';
import { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { flatVector, type Vector, withRows } from '../../vectors/vector.ts';
import { groupFinder } from '../aggregate/find-groups.ts';
import { GroupLayout } from '../aggregate/group-layout.ts';
import { GroupTable } from '../aggregate/group-table.ts';

/** Partitions need no order among themselves, so a hash table gives each a number, which sorts faster than its keys. */
export class PartitionIds {
  readonly column = newColumn('partition', { type: Int, nullable: false });
  private readonly table: GroupTable;
  private readonly findGroups: (chunk: Chunk) => void;

  constructor(
    workspace: Workspace,
    private readonly keys: readonly Attribute[],
  ) {
    this.table = new GroupTable(workspace, keys, new GroupLayout(keys, []));
    this.findGroups = groupFinder(workspace, keys, this.table);
  }

  clear(): void {
    this.table.clear();
  }

  release(): void {
    this.table.release();
  }

  /** `chunk`, which has `column`, with the keys that it stands for. */
  withKeys(chunk: Chunk): Chunk {
    const { layout, entries } = this.table;
    // An id is the offset of its entry, and so its position among records that are one byte apart.
    const keyVector = (key: Attribute): Vector =>
      withRows({ ...layout.vector(key, entries.address), recordWidth: 1 }, chunk.column(this.column).data);
    return new Chunk(chunk.count, (column) =>
      this.keys.some(({ id }) => id === column.id) ? keyVector(column) : chunk.column(column),
    );
  }

  /** `chunk` with `column` added. */
  apply(chunk: Chunk): Chunk {
    this.findGroups(chunk);
    const ids = flatVector('i32', this.table.found.address);
    return new Chunk(chunk.count, (column) => (column.id === this.column.id ? ids : chunk.column(column)));
  }
}
