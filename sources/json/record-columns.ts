import {
  clamp,
  type DataType,
  defineError,
  type FlatColumn,
  innerTypes,
  type QuernError,
  quoteName,
  type ScanContext,
  type Schema,
  sqlTypeName,
  sumOf,
  TimeZone,
  withRevision,
} from '../../core/connector/index.ts';
import type { BadRows, Reject } from '../text/bad-rows.ts';
import { describePlace, misfitValue, type Place } from '../text/errors.ts';
import type { TextRange } from '../text/text-window.ts';
import { type ColumnContext, type ColumnReader, columnReader, fieldFinder } from './columns.ts';
import { Members, UNWANTED } from './members.ts';
import type { JsonOptions } from './options.ts';
import { RecordReader } from './records.ts';

export interface JsonPartition {
  readonly range: TextRange;
  /** A guessed one has VOID where only NULLs have been seen. */
  readonly schema: Schema;
  readonly isDeclared: boolean;
  readonly options: JsonOptions;
  readonly timeZone: string;
  readonly badRows: BadRows;
}

/** The text of a record, or of part of one, that the guess at the schema must allow for. */
export interface JsonRevision {
  readonly jsonRecord: string;
  readonly path: string;
}

const GUESSED = 'The schema was guessed from earlier rows: declare a `schema`, or set `sampleRows` to Infinity';
const MAX_SPANS_IN_BATCH = 1 << 18;

const lateKey = defineError(
  'MALFORMED_RECORD_IN_PARSING',
  (p: Place & { key: string }) => `${describePlace(p)}: the key ${quoteName(p.key)} is new. ${GUESSED}.`,
);

const partsOf = (type: DataType): number => 1 + sumOf(innerTypes(type), partsOf);

/** The records of a partition, a batch at a time, as columns. */
export class RecordColumns {
  readonly members: Members;
  readonly records: RecordReader;
  private readonly readers: readonly ColumnReader[];

  /** `declaredMisfit` gives what to throw for a value that is not of its declared type. */
  constructor(
    private readonly scan: ScanContext<JsonPartition>,
    declaredMisfit?: ColumnContext['misfit'],
  ) {
    const { partition, columns, batchSize, arena, signal } = scan;
    const { range, schema, isDeclared, options, timeZone } = partition;
    const width = sumOf(columns, (column) => partsOf(schema[column].type));
    const most = clamp(Math.floor(MAX_SPANS_IN_BATCH / width), 1, batchSize);
    this.members = new Members(columns.length, arena);
    this.records = new RecordReader(range, this.members, most, arena, signal);
    const misfit = (isDeclared && declaredMisfit) || this.misfit.bind(this);
    const context = { arena, zone: TimeZone.of(timeZone), options, isDeclared, misfit };
    this.readers = columns.map((column) => columnReader(schema[column].type, context));
  }

  /** Yields the number of rows in each batch. */
  async *batches(reject?: Reject): AsyncGenerator<number> {
    const { partition, columns, signal } = this.scan;
    const find = fieldFinder(partition.schema, partition.isDeclared);
    const slotOf = (key: string, address: number): number => {
      const field = find(key);
      if (field !== undefined) return columns.indexOf(field);
      if (partition.isDeclared) return UNWANTED;
      throw this.revising(lateKey({ ...this.records.placeOf(address), key }), JSON.stringify({ [key]: null }));
    };
    for await (const count of this.records.batches(slotOf, reject)) {
      signal.throwIfAborted();
      yield count;
    }
  }

  read(index: number, count: number): FlatColumn {
    return this.readers[index](this.members.spansOf(index), count);
  }

  private misfit(start: number, end: number, type: DataType): Error {
    const { records, scan } = this;
    const { isDeclared } = scan.partition;
    const value = scan.arena.heap.bytes.toString('utf8', start, end);
    const remedy = isDeclared ? 'Change the `schema`, or set `dateFormat` or `timestampFormat`' : GUESSED;
    const error = misfitValue({ ...records.placeOf(start), value, type: sqlTypeName(type), remedy });
    return isDeclared ? error : this.revising(error, records.textOf(records.rowAt(start)));
  }

  private revising(error: QuernError, jsonRecord: string): Error {
    return withRevision(error, { jsonRecord, path: this.scan.partition.range.file.path } satisfies JsonRevision);
  }
}
