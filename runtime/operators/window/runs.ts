/** Where the partitions and the runs of peers begin, among a window's sorted rows. */
import { notDistinct } from '../../../catalyst/codegen/compare.ts';
import type { Expression } from '../../../catalyst/expressions/expression.ts';
import { comparable } from '../../../catalyst/functions/scalar/sort-key.ts';
import type { Position, Span } from '../../../catalyst/functions/window/view.ts';
import { Region } from '../../../core/memory/arena.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address } from '../../../core/wasm/staged.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';

/** Kernels see all the sorted rows, and work on `count` of them from `first` on, so that a window can pause. */
export interface Batch {
  readonly first: number;
  readonly count: number;
}

export function forEachInBatch<Args extends { readonly batch: Batch }>(
  { g, bind }: Frame<Args>,
  body: (row: Position, index: Position) => void,
): void {
  const first = bind(I32, ({ batch }) => batch.first);
  g.repeat(
    bind(I32, ({ batch }) => batch.count),
    (index) => body(first.add(index), index),
  );
}

export const positionAt = (array: Address, index: Position): Position =>
  array.g.load('i32', elementAddress(array, index, 4));

export const setPosition = (array: Address, index: Position, position: Position): void =>
  array.g.store('i32', elementAddress(array, index, 4), position);

/** `Runs`, in generated code. */
export interface StagedRuns {
  numberOf(row: Position): Position;
  spanOf(row: Position): Span;
}

interface Args {
  readonly batch: Batch;
  readonly runs: Runs;
}

/** The runs of neighbouring rows that agree on `keys`. */
export class Runs {
  /** For each row, the number of its run. */
  private readonly numbers: Region;
  /** For each run its first row, and then the number of rows. */
  private readonly starts: Region;
  private readonly kernel: ChunkKernel<Args>;
  private count = 0;
  /** In an excerpt, how many runs of the partition have ended before it. */
  private runsBefore = 0;

  constructor(workspace: Workspace, keys: readonly Expression[]) {
    [this.numbers, this.starts] = [new Region(workspace.arena), new Region(workspace.arena)];
    const expressions = keys.map(comparable);
    this.kernel = new ChunkKernel(workspace, {
      name: 'runs',
      expressions,
      build: (frame) => Runs.build(frame, expressions),
    });
  }

  static staged<A>({ bind }: Frame<A>, runsOf: (args: A) => Runs): StagedRuns {
    const numbers = bind(I32, (args) => runsOf(args).numbers.address);
    const starts = bind(I32, (args) => runsOf(args).starts.address);
    return {
      numberOf: (row) =>
        row.lt(0).choose(
          bind(I32, (args) => -runsOf(args).runsBefore),
          positionAt(numbers, row.max(0)),
        ),
      spanOf(row) {
        const run = positionAt(numbers, row);
        return { start: positionAt(starts, run), end: positionAt(starts, run.add(1)) };
      },
    };
  }

  /** Takes the batches of `sorted` in order. */
  scan(sorted: Chunk, batch: Batch): void {
    if (batch.first === 0) this.count = 0;
    this.numbers.reserve(4 * sorted.count);
    this.starts.reserve(4 * (this.count + batch.count + 1), 4 * this.count);
    this.count = this.kernel.run(sorted, { batch, runs: this });
  }

  /** Has the first and the last run reach beyond the rows that were scanned. */
  extend(rowsBefore: number, rowsAfter: number, runsBefore = 0): void {
    const { view } = this.starts.arena.heap;
    const end = this.starts.address + 4 * this.count;
    view.setInt32(this.starts.address, -rowsBefore, true);
    view.setInt32(end, view.getInt32(end, true) + rowsAfter, true);
    this.runsBefore = runsBefore;
  }

  numberOf(row: number): number {
    return this.runsBefore + this.numbers.arena.heap.view.getInt32(this.numbers.address + 4 * row, true);
  }

  private static build(frame: Frame<Args>, keys: readonly Expression[]): { result: Position } {
    const { g, bind, rowAt } = frame;
    const numbers = bind(I32, ({ runs }) => runs.numbers.address);
    const starts = bind(I32, ({ runs }) => runs.starts.address);
    const count = g.variable(bind(I32, ({ runs }) => runs.count));
    forEachInBatch(frame, (row) => {
      g.block((continues) => {
        g.block((begins) => {
          begins.jumpIf(row.not());
          const [before, here] = [rowAt(row.sub(1)), rowAt(row)];
          for (const key of keys) begins.jumpIf(notDistinct(before.evaluate(key), here.evaluate(key)).not());
          continues.jump();
        });
        setPosition(starts, count, row);
        count.increment();
      });
      setPosition(numbers, row, count.sub(1));
    });
    setPosition(starts, count, frame.count);
    return { result: count };
  }
}
