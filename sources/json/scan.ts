import {
  type Batch,
  clamp,
  type DataType,
  defineError,
  innerTypes,
  quoteName,
  type ScanContext,
  type Schema,
  sqlTypeName,
  sumOf,
  TimeZone,
  withRevision,
} from '../../core/connector/index.ts';
import { describePlace, misfitValue, type Place } from '../text/errors.ts';
import type { TextRange } from '../text/text-window.ts';
import { type ColumnContext, columnReader, fieldFinder } from './columns.ts';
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
}

/** The text of a record, or of part of one, that the guess at the schema must allow for. */
export interface JsonRevision {
  readonly jsonRecord: string;
  readonly path: string;
}

export const module = import.meta.url;

const GUESSED = 'The schema was guessed from earlier rows: declare a `schema`, or set `sampleRows` to Infinity';
const MAX_SPANS_IN_BATCH = 1 << 18;

const lateKey = defineError(
  'MALFORMED_RECORD_IN_PARSING',
  (p: Place & { key: string }) => `${describePlace(p)}: the key ${quoteName(p.key)} is new. ${GUESSED}.`,
);

const partsOf = (type: DataType): number => 1 + sumOf(innerTypes(type), partsOf);

export async function* scan({
  partition,
  columns,
  batchSize,
  arena,
  signal,
}: ScanContext<JsonPartition>): AsyncGenerator<Batch> {
  const { range, schema, isDeclared, options, timeZone } = partition;
  const members = new Members(columns.length, arena);
  const width = sumOf(columns, (column) => partsOf(schema[column].type));
  const records = new RecordReader(
    range,
    members,
    clamp(Math.floor(MAX_SPANS_IN_BATCH / width), 1, batchSize),
    arena,
    signal,
  );
  const revision = (jsonRecord: string): JsonRevision => ({ jsonRecord, path: range.file.path });

  const context: ColumnContext = {
    arena,
    zone: TimeZone.of(timeZone),
    options,
    isDeclared,
    misfit(start, end, type) {
      const value = arena.heap.bytes.toString('utf8', start, end);
      const remedy = isDeclared ? 'Change the `schema`, or set `dateFormat` or `timestampFormat`' : GUESSED;
      const error = misfitValue({ ...records.placeOf(start), value, type: sqlTypeName(type), remedy });
      return isDeclared ? error : withRevision(error, revision(records.recordAt(start)));
    },
  };
  const readers = columns.map((column) => columnReader(schema[column].type, context));

  const find = fieldFinder(schema, isDeclared);
  function slotOf(key: string, address: number): number {
    const field = find(key);
    if (field !== undefined) return columns.indexOf(field);
    if (isDeclared) return UNWANTED;
    throw withRevision(lateKey({ ...records.placeOf(address), key }), revision(JSON.stringify({ [key]: null })));
  }
  for await (const rowCount of records.batches(slotOf)) {
    signal.throwIfAborted();
    yield { rowCount, column: (index) => readers[index](members.spansOf(index), rowCount) };
  }
}
