import {
  type Arena,
  type Batch,
  type ColumnData,
  columnOf,
  type Field,
  foldName,
  mayMatch,
  range,
  type ScanContext,
  type Schema,
  valueReader,
} from '../../core/connector/index.ts';
import { type ByteRange, type DataFile, type OpenFile, openFile } from '../files/data-file.ts';
import { loadCodec } from './codecs.ts';
import { columnFailure, unsupportedColumn } from './errors.ts';
import { flatReader, type RowReader } from './flat-reader.ts';
import { type Footer, footerOf } from './footer.ts';
import type { ColumnChunk, RowGroup } from './metadata.ts';
import { nestedReader } from './nested-reader.ts';
import { PageReader } from './page-reader.ts';
import { withUsedFields } from './prune-fields.ts';
import type { FileColumn, Leaf } from './schema.ts';
import { boundsIn } from './statistics.ts';

export const SCAN_MODULE = import.meta.url;

export interface RowGroupPartition {
  readonly file: DataFile;
  readonly rowGroup: number;
  /** The table's, which may have more columns than the file, or wider ones. */
  readonly schema: Schema;
}

/** Old versions of parquet-mr leave the dictionary's header out of a chunk's size. */
const UNCOUNTED_HEADER_SIZE = 100;

const rangeOf = ({ file }: Footer, { start, size }: ColumnChunk): ByteRange => ({
  start: Math.min(start, file.size),
  end: Math.min(start + size + UNCOUNTED_HEADER_SIZE, file.size),
});

/** Reads nothing from the file until rows are asked for. */
async function openColumn(
  footer: Footer,
  group: RowGroup,
  field: Field,
  column: FileColumn | undefined,
  file: OpenFile,
  arena: Arena,
): Promise<RowReader> {
  if (!column) return (_, count) => columnOf(field.type, new Array(count).fill(null));

  const refuse = (what: string): Error => unsupportedColumn({ path: footer.file.path, column: column.name, what });
  async function openLeaf(leaf: Leaf): Promise<PageReader> {
    const chunk = group.chunks[leaf.index];
    if (leaf.unsupported) throw refuse(leaf.unsupported);
    if (!chunk) throw refuse('data that is encrypted or in another file');
    if (leaf.repetition === 0 && chunk.valueCount !== group.rowCount) {
      const problem = `a row group of ${group.rowCount} rows has ${chunk.valueCount} values`;
      throw columnFailure(footer.file.path, field.name, new Error(problem));
    }
    const decompress = await loadCodec(chunk.codec);
    if (!decompress) throw refuse(`${chunk.codec ?? 'unknown'} compression`);
    return new PageReader({ file, end: rangeOf(footer, chunk).end, leaf, chunk, decompress, arena });
  }

  const { shape, type } = column;
  if (shape.kind !== 'leaf') return nestedReader(shape, await Promise.all(shape.leaves.map(openLeaf)));
  const read = flatReader(await openLeaf(shape.leaves[0]), arena);
  if (type.kind !== 'float' || field.type.kind !== 'double') return read;
  return (start, count) => columnOf(field.type, range(count).map(valueReader(read(start, count), type)));
}

export async function* scan(context: ScanContext<RowGroupPartition>): AsyncGenerator<Batch> {
  const { partition, columns, hints, batchSize, arena, signal } = context;
  const { rowGroup, schema } = partition;
  const footer = await footerOf(partition.file, signal);
  if (!mayMatch({ kind: 'and', filters: hints }, (i) => boundsIn(footer, rowGroup, schema[i]))) return;

  const group = footer.rowGroups[rowGroup];
  const file = openFile(partition.file, signal);
  try {
    const stored = columns.map((position) => {
      const column = footer.columns.get(foldName(schema[position].name));
      return column && withUsedFields(column, position, context);
    });
    const readers = await Promise.all(
      columns.map((position, i) => openColumn(footer, group, schema[position], stored[i], file, arena)),
    );
    const leaves = stored.flatMap((column) => column?.shape.leaves ?? []);
    await file.prefetch(
      leaves.flatMap(({ index }) => group.chunks[index] ?? []).map((chunk) => rangeOf(footer, chunk)),
    );
    for (let start = 0; start < group.rowCount; start += batchSize) {
      const rowCount = Math.min(batchSize, group.rowCount - start);
      const column = (index: number): ColumnData => {
        try {
          return readers[index](start, rowCount);
        } catch (cause) {
          throw columnFailure(partition.file.path, schema[columns[index]].name, cause);
        }
      };
      yield { rowCount, column };
    }
  } finally {
    file.close();
  }
}
