import {
  type Batch,
  columnOf,
  type ScanContext,
  sqlTypeName,
  TimeZone,
  withRevision,
} from '../../core/connector/index.ts';
import type { BadRows } from '../text/bad-rows.ts';
import { ColumnParser } from '../text/column-parser.ts';
import { misfitValue, type Place } from '../text/errors.ts';
import type { Reading } from '../text/reading.ts';
import type { TextRange } from '../text/text-window.ts';
import type { Layout } from './layout.ts';
import { doubtingCuts } from './ranges.ts';
import { readRecords, spansOf } from './records.ts';
import { scanSifted } from './rejects.ts';

/** A file, or part of one, with its layout. */
export interface CsvFile {
  readonly range: TextRange;
  readonly layout: Layout;
  /** For each column of the table, its position in a record, or -1 if the file lacks it. */
  readonly fields: readonly number[];
}

export interface CsvPartition extends CsvFile {
  readonly readings: readonly Reading[];
  readonly timeZone: string;
  /** Its ends were found without reading all that comes before them. */
  readonly isProbed: boolean;
  readonly badRows: BadRows;
}

/** A value that the guess at its column's type must allow for. */
export interface Misfit {
  readonly value: string;
  readonly place: Place;
}

export const module = import.meta.url;

function misfitError({ type, isDeclared }: Reading, { value, place }: Misfit): Error {
  const remedy = isDeclared
    ? 'Change the `schema`, or set `nullValue`, `decimalSeparator`, `dateFormat` or `timestampFormat`'
    : 'That type was guessed from earlier rows: declare a `schema`, or set `sampleRows` to Infinity';
  const error = misfitValue({ ...place, value, type: sqlTypeName(type), remedy });
  return isDeclared ? error : withRevision(error, { value, place } satisfies Misfit);
}

async function* scanAll({
  partition,
  columns,
  batchSize,
  arena,
  signal,
}: ScanContext<CsvPartition>): AsyncGenerator<Batch> {
  const { range, layout, fields, readings, timeZone, isProbed } = partition;
  const parsers = columns.map((column) => new ColumnParser(readings[column], TimeZone.of(timeZone), arena));
  const failure = (error: unknown): unknown => (isProbed ? doubtingCuts(error, range) : error);
  try {
    for await (const records of readRecords(range, layout, batchSize, arena, signal)) {
      signal.throwIfAborted();
      yield {
        rowCount: records.count,
        column(index) {
          const [field, reading] = [fields[columns[index]], readings[columns[index]]];
          if (field < 0) return columnOf(reading.type, new Array(records.count).fill(null));
          return parsers[index].read(spansOf(records, field, reading.type), (row, text) => {
            throw failure(misfitError(reading, { value: text.trim(), place: records.placeOf(row, field) }));
          });
        },
      };
    }
  } catch (error) {
    throw failure(error);
  }
}

export const scan = (context: ScanContext<CsvPartition>): AsyncGenerator<Batch> =>
  context.partition.badRows ? scanSifted(context) : scanAll(context);
