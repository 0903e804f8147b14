/** CSV and JSON Lines. A kernel spells the common types, and is given the rest as text. */
import {
  type Arena,
  type Batch,
  type BytesColumn,
  columnOf,
  type DataType,
  type FlatColumn,
  isIntegral,
  isTimestamp,
  range,
  Text,
  type Value,
  valueReader,
  WIDTH,
} from '../../core/connector/index.ts';
import { textWritingKernels } from '../../core/kernels/generated/text-writing.ts';
import { addressOf, bytesAt, flatten } from './encoder.ts';

/** In the kernel's order. */
const SPELLINGS = ['number', 'double', 'date', 'timestamp', 'csvText', 'jsonText', 'verbatim'] as const;
type Spelling = (typeof SPELLINGS)[number];

const FIELD_WORDS = 9;
/** No number, date or pair of quotes is longer. */
const LONGEST_VALUE = 44;
const LONGEST_ESCAPE = { csvText: 2, jsonText: 6, verbatim: 1 };

export interface LineField {
  readonly type: DataType;
  /** What comes before the value. */
  readonly lead: string;
  /** For values that the kernel cannot spell. In JSON it gives JSON. */
  spell(value: Value): string;
  /** Marks the rows whose text gets an apostrophe in front. */
  readonly guard?: ((column: BytesColumn) => Uint8Array) | undefined;
}

function kernelSpelling(type: DataType, { storage }: FlatColumn): Spelling | undefined {
  if (isIntegral(type) || type.kind === 'decimal') return storage === 'i128' ? undefined : 'number';
  if (isTimestamp(type)) return 'timestamp';
  return type.kind === 'double' || type.kind === 'date' ? type.kind : undefined;
}

function spelled({ type, spell }: LineField, column: FlatColumn, rowCount: number): BytesColumn {
  const read = valueReader(column, type);
  const texts = range(rowCount).map((row) => {
    const value = read(row);
    return value === null ? null : spell(value);
  });
  return columnOf(Text, texts) as BytesColumn;
}

/** A line for each row: CSV if there is a `separator`, and otherwise JSON. */
export function encodeLines(
  batch: Batch,
  fields: readonly LineField[],
  separator: string | undefined,
  arena: Arena,
): Uint8Array {
  const kernels = textWritingKernels();
  const { rowCount } = batch;
  const table = arena.allocate(4 * FIELD_WORDS * fields.length);
  let size = 2 * rowCount;

  fields.forEach((field, index) => {
    const { type } = field;
    const address = table + 4 * FIELD_WORDS * index;
    const lead = Buffer.from(field.lead);
    const describe = (spelling: Spelling, column: FlatColumn): void => {
      const isText = column.storage === 'bytes';
      const words = [
        SPELLINGS.indexOf(spelling),
        addressOf(isText ? column.offsets : column.values, arena),
        isText ? 0 : WIDTH[column.storage],
        isText ? addressOf(column.bytes, arena) : 0,
        addressOf(column.valid, arena),
        type.kind === 'decimal' ? type.scale : Number(type.kind === 'timestamp'),
        isText ? addressOf(field.guard?.(column), arena) : 0,
        addressOf(lead, arena),
        lead.length,
      ];
      new Uint32Array(arena.heap.buffer, address, FIELD_WORDS).set(words);
    };
    size += rowCount * (lead.length + LONGEST_VALUE);

    const column = flatten(batch.column(index));
    const direct = kernelSpelling(type, column);
    if (direct) describe(direct, column);
    if (direct && kernels.canSpell(address, rowCount)) return;
    const text = type.kind === 'string' ? (column as BytesColumn) : spelled(field, column, rowCount);
    const spelling = separator ? 'csvText' : type.kind === 'string' ? 'jsonText' : 'verbatim';
    describe(spelling, text);
    size += LONGEST_ESCAPE[spelling] * (text.offsets[rowCount] - text.offsets[0]);
  });

  const out = arena.allocate(size);
  return bytesAt(
    arena,
    out,
    kernels.writeLines(out, table, fields.length, rowCount, separator?.charCodeAt(0) ?? 0) >>> 0,
  );
}
