/** Rows to and from Spark, as Arrow streams. It is loaded only when a query runs there. */
import { RecordBatchReader } from 'apache-arrow';
import { type Batch, limitExceeded, type ScanContext, type Table } from '../../core/connector/index.ts';
import { columnFrom } from '../arrow/columns.ts';
import { encoderFor } from '../arrow/encoder.ts';

/** Spark takes messages of up to 128 MiB. */
const MAX_SENT_BYTES = 100_000_000;

/** An Arrow file is a stream, between this many bytes of magic and a footer. */
const MAGIC_SIZE = 8;

export function* batchesIn(stream: Uint8Array): Generator<Batch> {
  // The copy starts at an aligned address, as typed arrays need.
  for (const { data, numRows } of RecordBatchReader.from(new Uint8Array(stream)))
    if (numRows > 0) yield { rowCount: numRows, column: (i) => columnFrom(data.children[i], 0, numRows) };
}

export const textRowsIn = (stream: Uint8Array): Record<string, unknown>[] =>
  [...RecordBatchReader.from(new Uint8Array(stream))].flatMap((batch) => batch.toArray());

/** Some columns of a table of the driver's, each named for its position. */
export async function streamOf(table: Table, columns: readonly number[], within: ScanContext): Promise<Uint8Array> {
  const schema = columns.map((position) => ({ ...table.schema[position], name: `c${position}` }));
  const encoder = encoderFor({ format: 'arrow', schema, options: {}, id: '' });
  const request = { columns, filters: [] };
  const parts = [encoder.header().subarray(MAGIC_SIZE)];
  let size = 0;
  for (const partition of (await table.partitions?.(request)) ?? [undefined]) {
    const context = {
      ...within,
      ...request,
      partition,
      hints: [],
      limit: undefined,
      topN: undefined,
      fields: undefined,
    };
    for await (const batch of table.scan({ ...context, checkpoint() {} })) {
      within.signal.throwIfAborted();
      // The next batch may be given in the same memory.
      const piece = Buffer.concat(encoder.encode(batch, within.arena).parts);
      size += piece.length;
      if (size > MAX_SENT_BYTES)
        throw limitExceeded({
          what: `The bytes of ${table.name ?? 'a table'} to send to Spark`,
          limit: MAX_SENT_BYTES,
        });
      parts.push(piece);
    }
  }
  return Buffer.concat(parts);
}
