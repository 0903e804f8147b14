import {
  type Batch,
  type ColumnBounds,
  type ColumnData,
  columnOf,
  type Field,
  foldName,
  mayMatch,
  range,
  type ScanContext,
  type Schema,
  type SourceFilter,
  valueReader,
} from '../../core/connector/index.ts';
import { type ByteRange, type DataFile, openFile } from '../files/data-file.ts';
import { columnFailure } from '../files/errors.ts';
import { extentOf, type OpenGroup, openLeaf } from './chunk-readers.ts';
import { flatReader, type RowReader } from './flat-reader.ts';
import { footerOf } from './footer.ts';
import { nestedReader } from './nested-reader.ts';
import { type PageSpot, type RowRange, spotsWith } from './page-index.ts';
import { project } from './projection.ts';
import type { Shape } from './schema.ts';
import { GroupSkipper } from './skipping.ts';
import { boundsIn } from './statistics.ts';

export const SCAN_MODULE = import.meta.url;

export interface RowGroupPartition {
  readonly file: DataFile;
  readonly rowGroup: number;
  /** The table's, which may have more columns than the file, or wider ones. */
  readonly schema: Schema;
}

interface WantedColumn {
  readonly field: Field;
  /** Nothing, if the file lacks the column. */
  readonly shape: Shape | undefined;
  readonly spots: readonly PageSpot[] | undefined;
}

async function openColumn(open: OpenGroup, { field, shape, spots }: WantedColumn): Promise<RowReader> {
  if (!shape) return (_, count) => columnOf(field.type, new Array(count).fill(null));
  const pages = await Promise.all(shape.leaves.map((leaf) => openLeaf(open, field.name, leaf, spots)));
  if (shape.kind !== 'leaf') return nestedReader(shape, pages);
  const read = flatReader(pages[0], open.arena);
  const [{ type }] = shape.leaves;
  if (type.kind !== 'float' || field.type.kind !== 'double') return read;
  return (start, count) => columnOf(field.type, range(count).map(valueReader(read(start, count), type)));
}

function bytesFor(
  { footer, group }: OpenGroup,
  { shape, spots }: WantedColumn,
  rows: readonly RowRange[],
): ByteRange[] {
  const chunks = (shape?.leaves ?? []).flatMap(({ index }) => group.chunks[index] ?? []);
  if (!spots) return chunks.map((chunk) => extentOf(footer, chunk));
  const dictionary = { start: chunks[0].start, end: spots[0].start };
  return [dictionary, ...spotsWith(spots, rows)];
}

export async function* scan(context: ScanContext<RowGroupPartition>): AsyncGenerator<Batch> {
  const { partition, columns, fields = [], filters, hints, batchSize, arena, signal, shelf } = context;
  const { rowGroup, schema } = partition;
  const footer = await footerOf(partition.file, signal);
  const filter: SourceFilter = { kind: 'and', filters: [...hints, ...filters] };
  const boundsOf = (column: number): ColumnBounds => boundsIn(footer, rowGroup, schema[column]);
  if (!mayMatch(filter, boundsOf)) return;

  const open = { footer, group: footer.rowGroups[rowGroup], file: openFile(partition.file, signal), arena, shelf };
  try {
    const skipper = new GroupSkipper(open, schema, boundsOf);
    const rows = await skipper.rowsFor(filter);
    if (rows.length === 0) return;
    const isWhole = rows[0].endRow - rows[0].firstRow === open.group.rowCount;
    const spots = isWhole ? undefined : await skipper.spotsOf(columns);
    const wanted = columns.map((column): WantedColumn => {
      const field = schema[column];
      const stored = footer.columns.get(foldName(field.name))?.shape;
      const paths = fields.filter((used) => used.column === column).map(({ path }) => path);
      const shape = stored && project(stored, field.type, paths.length > 0 ? paths : undefined);
      return { field, shape, spots: spots?.get(column) };
    });
    const readers = await Promise.all(wanted.map((column) => openColumn(open, column)));
    await open.file.prefetch(wanted.flatMap((column) => bytesFor(open, column, rows)));
    for (const { firstRow, endRow } of rows) {
      for (let start = firstRow; start < endRow; start += batchSize) {
        const rowCount = Math.min(batchSize, endRow - start);
        const column = (index: number): ColumnData => {
          try {
            return readers[index](start, rowCount);
          } catch (cause) {
            throw columnFailure(partition.file.path, wanted[index].field.name, cause);
          }
        };
        yield { rowCount, column };
      }
    }
  } finally {
    open.file.close();
  }
}
