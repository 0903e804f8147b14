import type { Chunk } from '../../vectors/chunk.ts';
import type { Vector } from '../../vectors/vector.ts';
import type { Batch, Runs } from './runs.ts';

/** What the functions of one window share. */
export interface SortedRows {
  readonly rows: Chunk;
  readonly partitions: Runs;
  readonly peers: Runs;
}

/** Computes the columns of one window function. */
export interface WindowEvaluator {
  /** A pass that must see every batch, in order, before the first is evaluated. */
  prepare?: ((sorted: SortedRows, batch: Batch) => void) | undefined;
  /** Takes the batches in order, and gives a vector for each of the function's columns. */
  evaluate(sorted: SortedRows, batch: Batch): readonly Vector[];
}
