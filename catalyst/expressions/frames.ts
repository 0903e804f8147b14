import type { Literal } from './expression.ts';

/**
 * An end of a window's frame. `rows` counts from the current row, `peers` is that end of the rows that sort with it,
 * and `range` measures from its sort key. An offset is negative towards the start of the partition.
 * `once` is the end of the partition for its first row, and its start for the others, whose frames are then empty.
 */
export type FrameBound =
  | { readonly kind: 'unbounded' | 'peers' | 'once' }
  | { readonly kind: 'rows'; readonly offset: number }
  | { readonly kind: 'range'; readonly offset: Literal };

/** The rows of its partition that a window function sees from one row. Both ends are included. */
export interface WindowFrame {
  readonly start: FrameBound;
  readonly end: FrameBound;
}

export const WHOLE_PARTITION: WindowFrame = { start: { kind: 'unbounded' }, end: { kind: 'unbounded' } };
export const UP_TO_PEERS: WindowFrame = { start: { kind: 'unbounded' }, end: { kind: 'peers' } };

/** As `rows -2..rows 0`. */
export function printFrame({ start, end }: WindowFrame, print: (offset: Literal) => string): string {
  const printBound = (bound: FrameBound): string =>
    'offset' in bound ? `${bound.kind} ${bound.kind === 'rows' ? bound.offset : print(bound.offset)}` : bound.kind;
  return `${printBound(start)}..${printBound(end)}`;
}
