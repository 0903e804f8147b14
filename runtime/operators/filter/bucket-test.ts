import type { BucketFilter } from '../../../catalyst/planner/physical-plan.ts';
import type { Arena } from '../../../core/memory/arena.ts';
import type { Bounds } from '../../../core/storage.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { keyTest } from './key-test.ts';
import type { RowTest } from './row-test.ts';

/** A test of keys that change with each bucket. It passes every row of a bucket that has too many. */
export class BucketTest implements RowTest {
  readonly cost = 1;
  readonly isOptional = true;
  private current: { readonly test: RowTest; readonly arena: Arena } | undefined;

  constructor(
    private readonly context: TaskContext,
    readonly filter: BucketFilter,
  ) {}

  /** Takes the keys of the bucket that is about to be scanned, and gives their range if it has one. */
  renew(): Bounds | undefined {
    const { context } = this;
    const { column, sourceColumn, maxKeys, rows } = this.filter;
    this.current?.arena.dispose();
    this.current = undefined;
    const keys = context.buildSides.get(sourceColumn.id);
    if (!keys?.count || keys.count > maxKeys) return undefined;
    const arena = context.arena.child();
    const { test, bounds } = keyTest({ arena, timeZone: context.timeZone }, column, keys, sourceColumn, rows);
    this.current = { test, arena };
    return bounds;
  }

  select(chunk: Chunk, out: number): number {
    return this.current?.test.select(chunk, out) ?? chunk.count;
  }

  mask(chunk: Chunk, bits: number): boolean {
    return !this.current || (this.current.test.mask?.(chunk, bits) ?? false);
  }
}
