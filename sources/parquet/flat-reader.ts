import type { Arena, ColumnData } from '../../core/connector/index.ts';
import { concatenate, flatten, slice } from './heap-columns.ts';
import type { PageReader } from './page-reader.ts';

/** Gives `count` rows from `start` on, valid until the next call. Calls may skip rows, but never go back. */
export type RowReader = (start: number, count: number) => ColumnData;

/** Reads a top-level primitive column. A batch within one page is a view of the decoded page. */
export function flatReader(pages: PageReader, parent: Arena): RowReader {
  let batchArena = parent.child();
  let page: { start: number; end: number; values: ColumnData; arena: Arena } | undefined;

  function pageWith(row: number, keepPrevious: boolean): NonNullable<typeof page> {
    if (page && row < page.end) return page;
    const previous = page?.arena;
    if (keepPrevious) batchArena.onDispose(() => previous?.dispose());
    else previous?.dispose();
    const location = pages.find(row);
    const end = pages.valuesPassed;
    const arena = parent.child();
    page = { start: end - location.header.valueCount, end, values: pages.decode(location, arena, true).values, arena };
    return page;
  }

  return (start, count) => {
    batchArena.dispose();
    batchArena = parent.child();
    const pieces: ColumnData[] = [];
    for (let row = start; row < start + count; ) {
      const { values, start: first, end } = pageWith(row, row > start);
      pieces.push(slice(values, row - first, Math.min(end, start + count) - first));
      row = end;
    }
    const column = concatenate(batchArena, pieces);
    // Text stays coded, so that the engine works on each entry once; numbers are faster flat.
    return column.storage === 'dictionary' && column.dictionary.storage !== 'bytes'
      ? flatten(batchArena, column)
      : column;
  };
}
