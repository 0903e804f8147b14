/** Reading a file whose bad records are set aside. One is judged by all its columns, whichever of them a query uses. */
import { type Batch, type FlatColumn, range, type ScanContext, sqlTypeName } from '../../core/connector/index.ts';
import { type BadRow, rejectsBatch } from '../text/bad-rows.ts';
import { excerpt } from '../text/errors.ts';
import { takeRows } from '../writing/encoder.ts';
import { type JsonPartition, RecordColumns } from './record-columns.ts';

/** A column is read again for each value that does not fit, so batches are small. */
const BATCH_SIZE = 512;

class Misfit extends Error {
  constructor(
    readonly address: number,
    fault: string,
  ) {
    super(fault);
  }
}

export async function* scanSifted(context: ScanContext<JsonPartition>): AsyncGenerator<Batch> {
  const { partition, columns, arena } = context;
  const { schema, badRows } = partition;
  const rejects: BadRow[] = [];
  const reject = (row: BadRow): unknown => badRows === 'only' && rejects.push(row);
  const all = range(schema.length);
  const source = new RecordColumns(
    { ...context, columns: all, batchSize: BATCH_SIZE },
    (start, end, type) =>
      new Misfit(
        start,
        `${excerpt(arena.heap.bytes.toString('utf8', start, end))} is not a value of type ${sqlTypeName(type)}`,
      ),
  );

  function readFitting(column: number, count: number, bad: Set<number>): FlatColumn {
    for (;;) {
      try {
        return source.read(column, count);
      } catch (error) {
        if (!(error instanceof Misfit)) throw error;
        const row = source.records.rowAt(error.address);
        if (bad.has(row)) throw error;
        reject({ ...source.records.placeOf(error.address), fault: error.message, text: source.records.textOf(row) });
        source.members.clear(row);
        bad.add(row);
      }
    }
  }

  for await (const count of source.batches(reject)) {
    const bad = new Set<number>();
    const parsed = all.map((column) => readFitting(column, count, bad));
    if (rejects.length >= BATCH_SIZE) yield rejectsBatch(rejects.splice(0), columns);
    if (badRows === 'only' || bad.size === count) continue;
    const good = Uint32Array.from(range(count).filter((row) => !bad.has(row)));
    yield { rowCount: good.length, column: (index) => takeRows(parsed[columns[index]], good) };
  }
  if (rejects.length > 0) yield rejectsBatch(rejects, columns);
}
