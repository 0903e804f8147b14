import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import type { Chunk } from '../../vectors/chunk.ts';

/** Two lists of positions, of probe rows and of the build rows that they match. */
export interface PairLists {
  readonly probeRows: number;
  readonly buildRows: number;
  readonly capacity: number;
}

/** Which of the matching pairs a join needs: all, one for each probe row, or one for each build row. */
export type Needed = 'all' | 'byProbe' | 'byBuild';

/** Finds the pairs of rows that may join. */
export interface Matcher {
  /** Takes the rows of a new build side. */
  load(build: Chunk): Promise<void> | void;
  /** Whether a probe row has one match at most, and matches are listed in the probe's order. */
  readonly isOneToOne: boolean;
  /** Fills `lists` again and again, and yields how many pairs they hold each time. */
  match(probe: Chunk, lists: PairLists): Iterable<number>;
}

/** Pairs every row with every row. */
export class NestedLoopMatcher implements Matcher {
  private buildCount = 0;

  get isOneToOne(): boolean {
    return this.buildCount === 1;
  }

  load(build: Chunk): void {
    this.buildCount = build.count;
  }

  /** The longer side is the inner loop, so that each kernel call fills a long run. */
  *match(probe: Chunk, { probeRows, buildRows, capacity }: PairLists): Generator<number> {
    const { countRows } = rowsKernels();
    const probeIsInner = probe.count >= this.buildCount;
    const [innerCount, outerCount] = probeIsInner ? [probe.count, this.buildCount] : [this.buildCount, probe.count];
    const [innerRows, outerRows] = probeIsInner ? [probeRows, buildRows] : [buildRows, probeRows];
    let filled = 0;
    for (let outer = 0; outer < outerCount; outer++) {
      for (let inner = 0; inner < innerCount; ) {
        const run = Math.min(innerCount - inner, capacity - filled);
        countRows(innerRows + 4 * filled, inner, 1, run);
        countRows(outerRows + 4 * filled, outer, 0, run);
        inner += run;
        filled += run;
        if (filled < capacity) continue;
        yield filled;
        filled = 0;
      }
    }
    if (filled > 0) yield filled;
  }
}
