import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { FrameEdge, FrameSpec, WindowSpec as Spec } from '../../catalyst/syntax/windows.ts';
import type { Typed } from '../types/operands.ts';
import { columnTerm, type SortOrder } from './column.ts';
import { orderTerms } from './items.ts';

/** A number counts from the current row and is negative before it. A column is a constant, such as an interval. */
type Offset = number | Typed;

function edgeAt(offset: Offset): FrameEdge {
  if (typeof offset !== 'number') return { side: 'following', distance: offset.term };
  if (offset === 0) return { side: 'current' };
  const distance = Math.abs(offset) === Number.POSITIVE_INFINITY ? undefined : jsLiteral(Math.abs(offset));
  return { side: offset < 0 ? 'preceding' : 'following', distance };
}

/** What `Column.over` takes. Start from `Window`. */
export class WindowSpec {
  readonly unboundedPreceding = Number.NEGATIVE_INFINITY;
  readonly currentRow = 0;
  readonly unboundedFollowing = Number.POSITIVE_INFINITY;

  constructor(readonly spec: Spec) {}

  partitionBy(...keys: (string | Typed)[]): WindowSpec {
    return new WindowSpec({ ...this.spec, partitionBy: keys.map(columnTerm) });
  }

  orderBy(...keys: (string | Typed | SortOrder<string>)[]): WindowSpec {
    return new WindowSpec({ ...this.spec, orders: orderTerms(keys) });
  }

  rowsBetween(start: number, end: number): WindowSpec {
    return this.framed('rows', start, end);
  }

  rangeBetween(start: Offset, end: Offset): WindowSpec {
    return this.framed('range', start, end);
  }

  private framed(unit: FrameSpec['unit'], start: Offset, end: Offset): WindowSpec {
    return new WindowSpec({ ...this.spec, frame: { unit, start: edgeAt(start), end: edgeAt(end) } });
  }
}

/** All rows as one partition, in no order: `Window.partitionBy('city').orderBy('day').rowsBetween(-6, 0)`. */
export const Window = new WindowSpec({ partitionBy: [], orders: [] });
