import type { Chunk } from '../../vectors/chunk.ts';
import type { Vector } from '../../vectors/vector.ts';
import type { Batch, Runs } from './runs.ts';

/** Numbers of segments, from the first up to but without the second. */
export type Segments = readonly [number, number];

/** The part of a run of rows that is not in memory. */
export interface Overhang {
  readonly rowsBefore: number;
  readonly rowsAfter: number;
  readonly before: Segments;
  readonly after: Segments;
}

/**
 * Says that the rows in memory are neighbouring segments of one partition, which is too large to be there whole.
 * Positions before them are negative.
 */
export interface Excerpt {
  /** The first row to be evaluated. Those before it are only looked at. */
  readonly first: number;
  readonly partition: Overhang;
  /** Of the peers of the first row, and those of the last. */
  readonly peers: Overhang;
  readonly peerGroupsBefore: number;
}

/** What the functions of one window share. */
export interface SortedRows {
  readonly rows: Chunk;
  readonly partitions: Runs;
  readonly peers: Runs;
  readonly excerpt?: Excerpt | undefined;
}

/** Computes the columns of one window function. */
export interface WindowEvaluator {
  /** A pass that must see every batch, in order, before the first is evaluated. */
  prepare?: ((sorted: SortedRows, batch: Batch) => void) | undefined;
  /** For excerpts: takes all the rows of each segment in turn, before any is evaluated. */
  summarize?: ((sorted: SortedRows, segment: number) => void) | undefined;
  /** Takes the batches in order, and gives a vector for each of the function's columns. */
  evaluate(sorted: SortedRows, batch: Batch): readonly Vector[];
}
