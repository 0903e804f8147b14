/** Turns result blocks into JavaScript rows, a column at a time. */
import { isAscii } from 'node:buffer';
import { lazy, range, remembering } from '../../core/collections.ts';
import {
  type Batch,
  type BytesColumn,
  type ColumnData,
  type FixedColumn,
  type FlatColumn,
  lengthOf,
} from '../../core/columns/batch.ts';
import { valueReader } from '../../core/columns/values.ts';
import { type DataType, isFloating, isIntegral, isNested, type Schema } from '../../core/types.ts';
import { formatDate } from '../../core/values/datetime-text.ts';
import { viewsOf } from '../../core/values/encoding.ts';
import { bigintForm, distinctNames, toJsConverter, type ValueOptions } from '../../core/values/to-js.ts';

export type RowMode = 'object' | 'array';

type Reader = (row: number) => unknown;

/** Past this, a power of ten is no longer a safe integer. */
const MAX_NUMBER_SCALE = 15;

/** A row's integer as a `number`, without making a `bigint`. It is exact if it is a safe integer. */
function integerReader({ storage, values }: FixedColumn): (row: number) => number {
  if (storage !== 'i64' && storage !== 'i128') return (row) => values[row] as number;
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  const at = (word: number): number => words[word + 1] * 2 ** 32 + (words[word] >>> 0);
  if (storage === 'i64') return (row) => at(2 * row);
  return (row) => (at(4 * row + 2) === words[4 * row + 1] >> 31 ? at(4 * row) : Number.NaN);
}

const cents = lazy(() => range(100).map((fraction) => `.${String(fraction).padStart(2, '0')}`));

function decimalText(scale: number): (unscaled: number) => string {
  const unit = 10 ** scale;
  if (scale === 0) return String;
  const fractionText = (fraction: number): string => `.${String(fraction).padStart(scale, '0')}`;
  const tails = scale === 2 ? cents() : undefined;
  return (unscaled) => {
    const size = Math.abs(unscaled);
    const fraction = size % unit;
    const text = (size - fraction) / unit + (tails ? tails[fraction] : fractionText(fraction));
    return unscaled < 0 ? `-${text}` : text;
  };
}

/** How a safe integer becomes a value of `type`, for the types that need no `bigint` on the way. */
function fromInteger(type: DataType, options: ValueOptions): ((value: number) => unknown) | undefined {
  if (type.kind === 'bigint' && bigintForm(type, options) === 'bigint') return undefined;
  if (isIntegral(type)) return (value) => value;
  if (type.kind === 'decimal' && type.scale <= MAX_NUMBER_SCALE) {
    const unit = 10 ** type.scale;
    return options.decimals === 'number' ? (unscaled) => unscaled / unit : decimalText(type.scale);
  }
  if (type.kind !== 'date') return undefined;
  return dateText;
}

/** Dates that are this many days apart share a place in the cache. */
const DATE_CACHE_SIZE = 8192;
const cachedDays = new Float64Array(DATE_CACHE_SIZE).fill(Number.NaN);
const cachedDates = new Array<string>(DATE_CACHE_SIZE).fill('');

function dateText(days: number): string {
  const place = days & (DATE_CACHE_SIZE - 1);
  if (cachedDays[place] !== days) {
    cachedDays[place] = days;
    cachedDates[place] = formatDate(days);
  }
  return cachedDates[place];
}

/** In ASCII, bytes are characters: one call decodes the column, and each row is a slice. */
function asciiReader({ bytes, offsets }: BytesColumn): Reader | undefined {
  if (!isAscii(bytes)) return undefined;
  const text = viewsOf(bytes).bytes.toString('latin1');
  return (row) => text.slice(offsets[row], offsets[row + 1]);
}

const isNarrow = ({ storage }: FixedColumn): boolean => storage !== 'i64' && storage !== 'i128';

function quickReader(column: FlatColumn, type: DataType, options: ValueOptions, exact: Reader): Reader | undefined {
  if (column.storage === 'bytes') return type.kind === 'string' ? asciiReader(column) : undefined;
  if (isFloating(type)) return (row) => column.values[row];
  const [read, convert] = [integerReader(column), fromInteger(type, options)];
  if (!convert) return undefined;
  if (isIntegral(type) && isNarrow(column)) return (row) => column.values[row];
  return (row) => {
    const value = read(row);
    return Number.isSafeInteger(value) ? convert(value) : exact(row);
  };
}

/** Rows must not share a value that one of them could change. */
const isMutable = (type: DataType): boolean => isNested(type) || type.kind === 'binary' || type.kind === 'timestamp';

/** Reads the rows of a column in the form that users see. */
export function readerFor(column: ColumnData, type: DataType, options: ValueOptions): Reader {
  if (column.storage === 'dictionary') {
    const [entry, { codes }] = [readerFor(column.dictionary, type, options), column];
    if (isMutable(type)) return (row) => entry(codes[row]);
    const decoded: unknown[] = [];
    return (row) => {
      decoded[codes[row]] ??= entry(codes[row]);
      return decoded[codes[row]];
    };
  }
  const [read, convert, { valid }] = [valueReader(column, type), toJsConverter(type, options), column];
  const exact: Reader = (row) => convert(read(row));
  const quick = quickReader(column, type, options, exact) ?? exact;
  return valid ? (row) => (valid[row] ? quick(row) : null) : quick;
}

/** How generated code gets a column's values: by indexing where it can, since a call costs several times as much. */
interface Access {
  readonly source: Reader | ArrayLike<unknown>;
  readonly codes?: ArrayLike<number>;
  /** The code for the value in `row`, given the names of `source` and `codes`. */
  cell(source: string, codes: string): string;
}

function accessTo(column: ColumnData, type: DataType, options: ValueOptions): Access {
  if (column.storage === 'dictionary') {
    const { codes, dictionary } = column;
    if (type.kind === 'string' && 4 * lengthOf(dictionary) <= codes.length) {
      const entries = range(lengthOf(dictionary)).map(readerFor(dictionary, type, options));
      return { source: entries, codes, cell: (source, codes) => `${source}[${codes}[row]]` };
    }
  } else if (column.storage !== 'bytes' && isNarrow(column) && !column.valid) {
    const isNumber = isFloating(type) || (isIntegral(type) && fromInteger(type, options) !== undefined);
    if (isNumber) return { source: column.values, cell: (source) => `${source}[row]` };
    if (type.kind === 'boolean') return { source: column.values, cell: (source) => `${source}[row] !== 0` };
  }
  return { source: readerFor(column, type, options), cell: (source) => `${source}(row)` };
}

const compile = remembering((body) => new Function('columns', 'count', 'rows', body));

/** Adds the rows of a batch to `rows`. */
export type RowAppender = (batch: Batch, rows: unknown[]) => void;

/**
 * The loop is generated, so that every row is one literal with one hidden class, and each column has its own access
 * site. Names enter the code only as JSON strings. `__proto__` is a computed key, which makes it an ordinary property.
 */
export function rowAppender(schema: Schema, mode: RowMode, options: ValueOptions): RowAppender {
  const keys = distinctNames(schema.map(({ name }) => name)).map((name) =>
    name === '__proto__' ? '["__proto__"]' : JSON.stringify(name),
  );
  const locals = keys.map((_, i) => `{ source: source${i}, codes: codes${i} }`);
  return (batch, rows) => {
    const columns = schema.map(({ type }, i) => accessTo(batch.column(i), type, options));
    const cells = columns.map(
      ({ cell }, i) => `${mode === 'array' ? '' : `${keys[i]}: `}${cell(`source${i}`, `codes${i}`)}`,
    );
    const append = compile(`const [${locals}] = columns;
      for (let row = 0; row < count; row++) rows.push(${mode === 'array' ? `[${cells}]` : `{ ${cells} }`});`);
    append(columns, batch.rowCount, rows);
  };
}
