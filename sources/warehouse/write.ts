/** The tasks of a write. Their rows come in the order of the layout, with the bucket as a last column. */
import { mkdtempSync, openAsBlob, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Batch,
  type ColumnData,
  compareValues,
  mergeSketch,
  type Schema,
  SKETCH_SIZE,
  sumOf,
  type Value,
  valueReader,
  type WriteContext,
} from '../../core/connector/index.ts';
import { encoderFor, type GroupNote } from '../parquet/writing/encoder.ts';
import { statisticsOfFile } from '../parquet/writing/file-statistics.ts';
import { isRemote, storeOf } from '../stores/index.ts';
import { syncPath } from '../stores/local.ts';
import { FileWriter } from '../writing/file-writer.ts';
import type { FileRecord } from './format.ts';
import { toColumnRecord } from './statistics.ts';

export const WRITE_MODULE = import.meta.url;

export interface SegmentJob {
  readonly folder: string;
  /** Without the bucket. */
  readonly schema: Schema;
  /** The columns of which a file has one value, the bucket first if there is one. */
  readonly keys: readonly number[];
  readonly hasBuckets: boolean;
}

export interface Receipt {
  readonly files: readonly FileRecord[];
  readonly sketches: readonly Uint8Array[];
  readonly columnSizes: readonly number[];
}

function sliceColumn(column: ColumnData, start: number, end: number): ColumnData {
  if (column.storage === 'dictionary') return { ...column, codes: column.codes.subarray(start, end) };
  const valid = column.valid?.subarray(start, end);
  if (column.storage === 'bytes') {
    const [first, last] = [column.offsets[start], column.offsets[end]];
    const offsets = column.offsets.slice(start, end + 1).map((offset) => offset - first);
    return { storage: 'bytes', offsets, bytes: column.bytes.subarray(first, last), valid };
  }
  const step = column.storage === 'i128' ? 2 : 1;
  return { storage: column.storage, values: column.values.subarray(step * start, step * end), valid };
}

/** Cuts sorted rows wherever their keys change. */
function* runsIn(batch: Batch, schema: Schema, keys: readonly number[]): Generator<[key: Value[], rows: Batch]> {
  const readers = keys.map((column) => valueReader(batch.column(column), schema[column].type));
  const keyAt = (row: number): Value[] => readers.map((read) => read(row));
  for (let start = 0, end = 1; start < batch.rowCount; start = end++) {
    const key = keyAt(start);
    for (let beyond = batch.rowCount; end < beyond; ) {
      const middle = (end + beyond) >>> 1;
      if (compareValues(keyAt(middle), key) === 0) end = middle + 1;
      else beyond = middle;
    }
    const [from, to] = [start, end];
    yield [
      key,
      to - from === batch.rowCount
        ? batch
        : { rowCount: to - from, column: (i) => sliceColumn(batch.column(i), from, to) },
    ];
  }
}

export async function write(batches: AsyncIterable<Batch>, context: WriteContext<SegmentJob>): Promise<Receipt> {
  const { folder, schema, keys, hasBuckets } = context.job;
  const encoder = await encoderFor({ schema, options: {}, favorsReading: true });
  const staging = isRemote(folder) ? mkdtempSync(join(tmpdir(), 'quern-upload-')) : undefined;
  const files: FileRecord[] = [];
  const sketches = schema.map(() => new Uint8Array(SKETCH_SIZE));
  const columnSizes = schema.map(() => 0);
  let open: { key: Value[]; name: string; writer: FileWriter<GroupNote> } | undefined;

  async function finishFile(): Promise<void> {
    if (!open) return;
    const { key, name, writer } = open;
    const { path, size, pieces } = writer.finish();
    if (staging) await (await storeOf(folder)).put(`${folder}/${name}`, await openAsBlob(path));
    else await syncPath(path);
    for (const { note } of pieces)
      for (const [column, chunks] of note.entries())
        columnSizes[column] += sumOf(chunks, (chunk) => chunk.uncompressedSize);
    const columns = statisticsOfFile(pieces, schema).map(toColumnRecord);
    files.push({
      name,
      size,
      bucket: hasBuckets ? Number(key[0]) : 0,
      rowGroups: pieces.map(({ rowCount }) => rowCount),
      columns,
    });
  }

  try {
    for await (const batch of batches) {
      for (const [column, sketch] of sketches.entries()) mergeSketch(sketch, context.sketchOf(column));
      for (const [key, rows] of runsIn(batch, context.schema, keys)) {
        if (!open || compareValues(open.key, key) !== 0) {
          await finishFile();
          const name = `part-${String(context.partition).padStart(5, '0')}-${files.length}-${context.attempt}.parquet`;
          open = { key: structuredClone(key), name, writer: new FileWriter(join(staging ?? folder, name), encoder) };
        }
        open.writer.add(rows, context.arena);
      }
    }
    await finishFile();
    return { files, sketches, columnSizes };
  } finally {
    if (staging) rmSync(staging, { recursive: true, force: true });
  }
}
