import type { OrderTerm, Placed, Term } from './terms.ts';

/** An end of a frame: the current row, or so far before or after it. With no `distance` it is unbounded. */
export interface FrameEdge {
  readonly side: 'preceding' | 'current' | 'following';
  readonly distance?: Term | undefined;
}

export interface FrameSpec {
  readonly unit: 'rows' | 'range';
  readonly start: FrameEdge;
  readonly end: FrameEdge;
}

export interface WindowSpec {
  readonly partitionBy: readonly Term[];
  readonly orders: readonly OrderTerm[];
  readonly frame?: FrameSpec | undefined;
}

/** What follows OVER: a window, or the name of one in the WINDOW clause. */
export type WindowReference = WindowSpec | string;

export interface NamedWindow extends Placed {
  readonly name: string;
  readonly window: WindowReference;
}
