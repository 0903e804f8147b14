/** What a window function sees, in generated code. Rows are numbered in the window's order, across its partitions. */
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Gen } from '../../../core/wasm/gen.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import type { SqlValue } from '../../codegen/sql-value.ts';

export type Position = Staged<I32>;

/** The rows from `start` up to, but without, `end`. */
export interface Span {
  readonly start: Position;
  readonly end: Position;
}

export interface WindowView {
  readonly g: Gen;
  readonly row: Position;
  partition(): Span;
  /** The rows that sort with this one. */
  peers(): Span;
  frame(): Span;
  /** How many runs of peers come before `row`'s. */
  peerGroup(row: Position): Position;
  argument(index: number, row: Position): SqlValue;
  /** How many rows before `row` count. All do, unless the call ignores NULLs in its first argument. */
  countedBefore(row: Position): Position;
  /** The row that counts after `count` others do. */
  countedRow(count: Position): Position;
}
