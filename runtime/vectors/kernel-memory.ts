import { PARTITION_STATE_SIZE } from '../../catalyst/codegen/partition-state.ts';
import type { Program } from '../../catalyst/codegen/program.ts';
import { getOrCreate } from '../../core/collections.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { DataType } from '../../core/types.ts';
import { EntryMemo } from './entry-memo.ts';

/** What one operator's use of some shared code keeps in the heap. All but the literals are made when first needed. */
export class KernelMemory {
  readonly literals: number;
  private scratch: Scratch | undefined;
  private memos: Map<number, EntryMemo> | undefined;
  private states: Map<number, number> | undefined;

  constructor(
    private readonly workspace: { readonly arena: Arena; readonly partition?: number },
    program: Program,
  ) {
    this.literals = program.storeLiterals(workspace.arena);
  }

  scratchHandle(): number {
    this.scratch ??= new Scratch(this.workspace.arena);
    return this.scratch.handle;
  }

  resetScratch(): void {
    this.scratch?.reset();
  }

  memo(step: number, type: DataType): EntryMemo {
    this.memos ??= new Map();
    return getOrCreate(this.memos, step, () => new EntryMemo(this.workspace.arena, type));
  }

  /** The address of a call's state, which starts afresh with each partition. */
  partitionState(step: number): number {
    const { arena, partition = 0 } = this.workspace;
    this.states ??= new Map();
    const isNew = !this.states.has(step);
    const address = getOrCreate(this.states, step, () => arena.allocate(PARTITION_STATE_SIZE));
    if (isNew || arena.heap.view.getInt32(address, true) !== partition) {
      arena.heap.fill(address, PARTITION_STATE_SIZE, 0);
      arena.heap.view.setInt32(address, partition, true);
    }
    return address;
  }
}
