/** Values on their way from and to a client library, mostly as text, which loses nothing. */
import type { SqlParameter } from '../../catalyst/index.ts';
import {
  boundsOf,
  type DataType,
  daysFromCivil,
  defineError,
  type Field,
  formatDate,
  formatDecimal,
  formatLocalTimestamp,
  isBigintType,
  MICROS_PER_DAY,
  parseDate,
  parseDecimal,
  parseTimestamp,
  quoteName,
  rescale,
  sqlTypeName,
  TimeZone,
  type Value,
} from '../../core/connector/index.ts';

const unreadableValue = defineError(
  'UNREADABLE_DATABASE_VALUE',
  (p: { source: string; column: string; type: string; value: string }) =>
    `${p.source} gave '${p.value}' for ${quoteName(p.column)}, which does not fit its type, ${p.type}.`,
);

const UTC = TimeZone.of('UTC');
const SHOWN_LENGTH = 80;

/** PostgreSQL has no year 0, and marks earlier years with a suffix. */
const withoutEra = (text: string): string =>
  text.endsWith(' BC')
    ? text.slice(0, -3).replace(/^\d+/, (year) => `-${String(Number(year) - 1).padStart(4, '0')}`)
    : text;

/** SQLite may hold a count of seconds or days, which would pass for a year. */
const dateText = (cell: unknown): string => (typeof cell === 'string' && cell.includes('-') ? withoutEra(cell) : '');

function exactNumberParser(type: DataType): (cell: unknown) => Value | undefined {
  const { min, max } = boundsOf(type);
  const scale = type.kind === 'decimal' ? type.scale : 0;
  const convert = isBigintType(type) ? BigInt : Number;
  return (cell) => {
    const parsed = typeof cell === 'bigint' ? { unscaled: cell, scale: 0 } : parseDecimal(String(cell));
    const value = parsed && (parsed.scale === scale ? parsed.unscaled : rescale(parsed.unscaled, parsed.scale, scale));
    return value !== undefined && value >= min && value <= max ? convert(value) : undefined;
  };
}

function parserFor(type: DataType): (cell: unknown) => Value | undefined {
  switch (type.kind) {
    case 'boolean':
      return (cell) => cell === 't' || Number(cell) === 1;
    case 'tinyint':
    case 'smallint':
    case 'int':
      return Number;
    case 'float':
    case 'double':
      return (cell) => (Number.isNaN(Number(cell)) && cell !== 'NaN' ? undefined : Number(cell));
    case 'bigint':
    case 'decimal':
      return exactNumberParser(type);
    case 'binary':
      return (cell) => (typeof cell === 'string' ? Buffer.from(cell.slice(2), 'hex') : (cell as Uint8Array));
    case 'date':
      return (cell) => parseDate(dateText(cell));
    case 'timestamp':
    case 'timestamp_ntz':
      return (cell) => parseTimestamp(dateText(cell), UTC);
    default:
      return String;
  }
}

export function cellReader(source: string, { name, type }: Field): (cell: unknown) => Value {
  const parse = parserFor(type);
  return (cell) => {
    const value = cell === null ? null : parse(cell);
    if (value !== undefined) return value;
    throw unreadableValue({
      source,
      column: name,
      type: sqlTypeName(type),
      value: String(cell).slice(0, SHOWN_LENGTH),
    });
  };
}

/** Instants are written in UTC, which every connection is set to. */
export function encodeValue({ value, type }: SqlParameter): string | number | Buffer | null {
  if (value === null) return null;
  switch (type.kind) {
    case 'boolean':
      return Number(value);
    case 'binary':
      return Buffer.from(value as Uint8Array);
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'date':
      return formatDate(value as number);
    case 'timestamp':
    case 'timestamp_ntz':
      return formatLocalTimestamp(value as bigint);
    default:
      return typeof value === 'number' ? value : String(value);
  }
}

const [FIRST_DAY, END_DAY] = [daysFromCivil(1, 1, 1), daysFromCivil(10_000, 1, 1)];

/** Whether all three databases would take the value for what it is. */
export function isPortable({ value, type }: SqlParameter): boolean {
  if (typeof value === 'string') return !/[\0\p{Surrogate}]/u.test(value);
  if (type.kind === 'date') return (value as number) >= FIRST_DAY && (value as number) < END_DAY;
  if (type.kind !== 'timestamp' && type.kind !== 'timestamp_ntz') return true;
  return (
    (value as bigint) >= BigInt(FIRST_DAY) * MICROS_PER_DAY && (value as bigint) < BigInt(END_DAY) * MICROS_PER_DAY
  );
}
