/** Finds the rows of a row group that a filter may let through, from the cheapest evidence to the dearest. */
import {
  type ColumnBounds,
  foldName,
  lengthOf,
  mayMatch,
  range,
  type Schema,
  type SourceFilter,
  valueReader,
} from '../../core/connector/index.ts';
import { columnFailure } from '../files/errors.ts';
import { bloomMayHold } from './bloom-filter.ts';
import { bytesAt, extentOf, type OpenGroup, openLeaf, withinFile } from './chunk-readers.ts';
import type { ColumnChunk, Stretch } from './metadata.ts';
import { type IndexedPage, indexedPages, matchingRows, type PageSpot, pageSpots, type RowRange } from './page-index.ts';
import type { Leaf } from './schema.ts';

/** Beyond these, looking costs about as much as scanning. */
const MOST_SOUGHT_VALUES = 64;
const MAX_DICTIONARY_SIZE = 16 << 10;

/** A top-level primitive column in one row group. */
interface FlatChunk {
  readonly column: number;
  readonly name: string;
  readonly leaf: Leaf;
  readonly chunk: ColumnChunk;
}

const columnsIn = (filter: SourceFilter): number[] =>
  'filters' in filter ? filter.filters.flatMap(columnsIn) : [filter.column];

export class GroupSkipper {
  constructor(
    private readonly open: OpenGroup,
    private readonly schema: Schema,
    private readonly groupBounds: (column: number) => ColumnBounds,
  ) {}

  async rowsFor(filter: SourceFilter): Promise<RowRange[]> {
    if (!(await this.mayHold(filter))) return [];
    const chunks = this.flatChunks([...new Set(columnsIn(filter))]).filter(({ chunk }) => chunk.columnIndex);
    const pages = new Map<number, IndexedPage[]>();
    await this.readIndexes(chunks, ({ column, leaf, chunk: { columnIndex } }, spots) => {
      if (columnIndex) pages.set(column, indexedPages(this.bytesOf(columnIndex), leaf, spots));
    });
    return matchingRows(pages, this.open.group.rowCount, (boundsOf) =>
      mayMatch(filter, (column) => boundsOf(column) ?? this.groupBounds(column)),
    );
  }

  /** Where the pages are, for those of the columns that have an index. */
  async spotsOf(columns: readonly number[]): Promise<Map<number, PageSpot[]>> {
    const found = new Map<number, PageSpot[]>();
    await this.readIndexes(this.flatChunks(columns), ({ column }, spots) => found.set(column, spots));
    return found;
  }

  private flatChunks(columns: readonly number[]): FlatChunk[] {
    return columns.flatMap((column) => {
      const { name } = this.schema[column];
      const shape = this.open.footer.columns.get(foldName(name))?.shape;
      if (shape?.kind !== 'leaf') return [];
      const [leaf] = shape.leaves;
      const chunk = this.open.group.chunks[leaf.index];
      return chunk && !leaf.unsupported ? { column, name, leaf, chunk } : [];
    });
  }

  private bytesOf({ start, size }: Stretch): Uint8Array {
    return bytesAt(this.open.file, withinFile(this.open.footer, start, size));
  }

  private async readIndexes(
    chunks: readonly FlatChunk[],
    use: (chunk: FlatChunk, spots: PageSpot[]) => void,
  ): Promise<void> {
    const { footer, file, group } = this.open;
    const indexes = chunks.flatMap(({ chunk }) => [chunk.offsetIndex ?? [], chunk.columnIndex ?? []].flat());
    await file.prefetch(indexes.map(({ start, size }) => withinFile(footer, start, size)));
    for (const flat of chunks) {
      const { chunk, name } = flat;
      if (!chunk.offsetIndex) continue;
      try {
        use(flat, pageSpots(this.bytesOf(chunk.offsetIndex), extentOf(footer, chunk), group.rowCount));
      } catch (cause) {
        throw columnFailure(footer.file.path, name, cause);
      }
    }
  }

  /** Asks dictionaries and Bloom filters about the parts of a filter that seek particular values. */
  private async mayHold(filter: SourceFilter): Promise<boolean> {
    if ('filters' in filter) {
      const decisive = filter.kind === 'or';
      for (const inner of filter.filters) if ((await this.mayHold(inner)) === decisive) return decisive;
      return !decisive;
    }
    if (!mayMatch(filter, this.groupBounds)) return false;
    const sought =
      filter.kind === 'in'
        ? filter.values
        : filter.kind === 'compare' && filter.op === '='
          ? [filter.value]
          : undefined;
    const isSelective = sought ? sought.length <= MOST_SOUGHT_VALUES : filter.kind === 'startsWith';
    const [flat] = isSelective ? this.flatChunks([filter.column]) : [];
    if (!flat) return true;
    const { bloomFilter, wholeDictionarySize = Number.POSITIVE_INFINITY } = flat.chunk;
    try {
      if (wholeDictionarySize <= MAX_DICTIONARY_SIZE)
        return await this.dictionaryMayHold(flat, wholeDictionarySize, filter);
      return !sought || bloomFilter === undefined || (await bloomMayHold(this.open, flat.leaf, bloomFilter, sought));
    } catch (cause) {
      throw columnFailure(this.open.footer.file.path, flat.name, cause);
    }
  }

  private async dictionaryMayHold(
    { name, leaf, chunk }: FlatChunk,
    size: number,
    filter: SourceFilter,
  ): Promise<boolean> {
    const page = withinFile(this.open.footer, chunk.start, size);
    await this.open.file.prefetch([page]);
    const entries = (await openLeaf(this.open, name, leaf)).dictionaryBefore(page.end);
    const entryAt = valueReader(entries, leaf.type);
    return range(lengthOf(entries)).some((code) => {
      const value = entryAt(code);
      return value !== null && mayMatch(filter, () => ({ min: value, max: value }));
    });
  }
}
