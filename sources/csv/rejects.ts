/** Reading a file whose bad rows are set aside. A row is judged by all its columns, whichever of them a query uses. */
import { type Batch, columnOf, range, type ScanContext, sqlTypeName, TimeZone } from '../../core/connector/index.ts';
import { type BadRow, rejectsBatch } from '../text/bad-rows.ts';
import { ColumnParser } from '../text/column-parser.ts';
import { excerpt } from '../text/errors.ts';
import { takeRows } from '../writing/encoder.ts';
import { readRecords, spansOf } from './records.ts';
import type { CsvPartition } from './scan.ts';

/** Yields the good rows or, if the partition asks for `rejects`, the bad ones. */
export async function* scanSifted({
  partition,
  columns,
  batchSize,
  arena,
  signal,
}: ScanContext<CsvPartition>): AsyncGenerator<Batch> {
  const { range: whole, layout, fields, readings, timeZone, badRows } = partition;
  const parsers = readings.map((reading) => new ColumnParser(reading, TimeZone.of(timeZone), arena));
  const rejects: BadRow[] = [];
  const reject = (row: BadRow): unknown => badRows === 'only' && rejects.push(row);
  const takeRejects = (): Batch => rejectsBatch(rejects.splice(0), columns);

  for await (const records of readRecords(whole, layout, batchSize, arena, signal, reject)) {
    signal.throwIfAborted();
    const misfits = new Map<number, { field: number; fault: string }>();
    const parsed = readings.map(({ type }, column) => {
      const field = fields[column];
      if (field < 0) return columnOf(type, new Array(records.count).fill(null));
      return parsers[column].read(spansOf(records, field, type), (row, text) => {
        const fault = `${excerpt(text.trim())} is not a value of type ${sqlTypeName(type)}`;
        if (!misfits.has(row)) misfits.set(row, { field, fault });
      });
    });
    if (badRows === 'only') {
      for (const [row, { field, fault }] of [...misfits].sort(([a], [b]) => a - b)) {
        rejects.push({ ...records.placeOf(row, field), fault, text: records.textOf(row) });
      }
      if (rejects.length >= batchSize) yield takeRejects();
    } else if (misfits.size < records.count) {
      const good = Uint32Array.from(range(records.count).filter((row) => !misfits.has(row)));
      yield { rowCount: good.length, column: (index) => takeRows(parsed[columns[index]], good) };
    }
  }
  if (rejects.length > 0) yield takeRejects();
}
