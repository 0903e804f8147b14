/** A chunk's offset index says where its pages are, and its column index what values they hold. */
import type { ColumnBounds } from '../../core/connector/index.ts';
import type { ByteRange } from '../files/data-file.ts';
import { check } from '../files/errors.ts';
import { parseColumnIndex, parseOffsetIndex } from './indexes.ts';
import type { Leaf } from './schema.ts';
import { pageBounds } from './statistics.ts';

export interface RowRange {
  readonly firstRow: number;
  readonly endRow: number;
}

/** A data page, with its header. */
export interface PageSpot extends ByteRange, RowRange {}

export interface IndexedPage extends RowRange {
  readonly bounds: ColumnBounds;
}

export function pageSpots(offsetIndex: Uint8Array, chunk: ByteRange, rowCount: number): PageSpot[] {
  const locations = parseOffsetIndex(offsetIndex);
  const spots = locations.map(({ start, size, firstRow }, i) => ({
    start,
    end: start + size,
    firstRow,
    endRow: locations[i + 1]?.firstRow ?? rowCount,
  }));
  const isSound = ({ start, end, firstRow, endRow }: PageSpot): boolean =>
    chunk.start <= start && end <= chunk.end && firstRow <= endRow;
  check(spots[0]?.firstRow === 0 && spots.every(isSound), 'the page index is damaged');
  return spots;
}

export function indexedPages(columnIndex: Uint8Array, leaf: Leaf, spots: readonly PageSpot[]): IndexedPage[] {
  const statistics = parseColumnIndex(columnIndex);
  check(statistics.length === spots.length, 'the page index is damaged');
  return spots.map(({ firstRow, endRow }, i) => ({
    firstRow,
    endRow,
    bounds: pageBounds(leaf, statistics[i], endRow - firstRow),
  }));
}

/** The rows that `mayMatch` accepts, given the bounds of the page of each column that they lie in. */
export function matchingRows(
  columns: ReadonlyMap<number, readonly IndexedPage[]>,
  rowCount: number,
  mayMatch: (boundsOf: (column: number) => ColumnBounds | undefined) => boolean,
): RowRange[] {
  const cursors = new Map([...columns].map(([column, pages]) => [column, { pages, at: 0 }]));
  const boundsOf = (column: number): ColumnBounds | undefined => {
    const cursor = cursors.get(column);
    return cursor?.pages[cursor.at].bounds;
  };
  const ranges: { firstRow: number; endRow: number }[] = [];
  for (let firstRow = 0; firstRow < rowCount; ) {
    let endRow = rowCount;
    for (const cursor of cursors.values()) {
      while (cursor.pages[cursor.at].endRow <= firstRow) cursor.at++;
      endRow = Math.min(endRow, cursor.pages[cursor.at].endRow);
    }
    if (mayMatch(boundsOf)) {
      const last = ranges.at(-1);
      if (last?.endRow === firstRow) last.endRow = endRow;
      else ranges.push({ firstRow, endRow });
    }
    firstRow = endRow;
  }
  return ranges;
}

export function spotsWith(spots: readonly PageSpot[], rows: readonly RowRange[]): PageSpot[] {
  let next = 0;
  return spots.filter(({ firstRow, endRow }) => {
    while (next < rows.length && rows[next].endRow <= firstRow) next++;
    return next < rows.length && rows[next].firstRow < endRow;
  });
}
