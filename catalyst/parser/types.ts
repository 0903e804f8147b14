import { defineError, unsupported } from '../../core/errors.ts';
import {
  arrayOf,
  Binary,
  Bool,
  CalendarDate,
  CalendarInterval,
  DAY_TIME_UNITS,
  type DataType,
  type DayTimeType,
  Double,
  decimal,
  type Field,
  Float,
  Int,
  Long,
  MAX_PRECISION,
  mapOf,
  SmallInt,
  structOf,
  Text,
  Timestamp,
  TimestampNtz,
  TinyInt,
  Void,
  YEAR_MONTH_UNITS,
  type YearMonthType,
} from '../../core/types.ts';
import type { Cursor } from './cursor.ts';

const unsupportedType = defineError(
  'UNSUPPORTED_DATATYPE',
  (p: { name: string }) => `There is no data type ${p.name}.`,
);

export const precisionTooLarge = defineError(
  'DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION',
  (p: { precision: number }) => `A decimal has at most ${MAX_PRECISION} digits, not ${p.precision}.`,
);

const SPELLINGS: [DataType, ...string[]][] = [
  [Void, 'VOID'],
  [Bool, 'BOOLEAN'],
  [TinyInt, 'TINYINT', 'BYTE'],
  [SmallInt, 'SMALLINT', 'SHORT'],
  [Int, 'INT', 'INTEGER'],
  [Long, 'BIGINT', 'LONG'],
  [Float, 'FLOAT', 'REAL'],
  [Double, 'DOUBLE'],
  [Text, 'STRING'],
  [Binary, 'BINARY'],
  [CalendarDate, 'DATE'],
  [Timestamp, 'TIMESTAMP', 'TIMESTAMP_LTZ'],
  [TimestampNtz, 'TIMESTAMP_NTZ'],
];

export const SIMPLE_TYPES: ReadonlyMap<string, DataType> = new Map(
  SPELLINGS.flatMap(([type, ...names]) => names.map((name) => [name, type] as const)),
);

function integer(cursor: Cursor): number {
  if (!/^\d+$/.test(cursor.peek().value)) throw cursor.unexpected('a whole number');
  return Number(cursor.next().value);
}

function decimalType(cursor: Cursor): DataType {
  const first = cursor.peek();
  const [precision, scale = 0] = cursor.at('(') ? cursor.parenthesized(() => cursor.list(integer)) : [10];
  const at = cursor.originFrom(first);
  if (precision > MAX_PRECISION) throw precisionTooLarge({ precision }, { at });
  if (precision === 0 || scale > precision) throw unsupportedType({ name: `DECIMAL(${precision},${scale})` }, { at });
  return decimal(precision, scale);
}

/** `DAY`, `YEAR TO MONTH` and their like, if one comes next. */
export function intervalUnits(cursor: Cursor): YearMonthType | DayTimeType | undefined {
  const read = <Unit extends string>(units: readonly Unit[]): { from: Unit; to: Unit } | undefined => {
    const from = units.find((unit) => cursor.accept(unit.toUpperCase()));
    if (!from || !cursor.accept('TO')) return from && { from, to: from };
    const later = units.slice(units.indexOf(from) + 1);
    const to = later.find((unit) => cursor.accept(unit.toUpperCase()));
    if (!to) throw cursor.unexpected(`a unit smaller than ${from.toUpperCase()}`);
    return { from, to };
  };
  const yearMonth = read(YEAR_MONTH_UNITS);
  if (yearMonth) return { kind: 'year_month', ...yearMonth };
  const dayTime = read(DAY_TIME_UNITS);
  return dayTime && { kind: 'day_time', ...dayTime };
}

/** `name [:] type [NOT NULL] [COMMENT '…']` */
export function field(cursor: Cursor): Field {
  const name = cursor.name();
  cursor.accept(':');
  const type = dataType(cursor);
  const nullable = !cursor.accept('NOT', 'NULL');
  if (cursor.accept('COMMENT')) cursor.string();
  return { name, type, nullable };
}

function angled<T>(cursor: Cursor, inner: (cursor: Cursor) => T): T {
  cursor.expect('<');
  const result = cursor.nested(inner);
  cursor.expectClosingAngle();
  return result;
}

export function dataType(cursor: Cursor): DataType {
  const token = cursor.peek();
  if (token.kind !== 'word') throw cursor.unexpected('a data type');
  const simple = SIMPLE_TYPES.get(cursor.next().key);
  if (simple) return simple;
  switch (token.key) {
    case 'DECIMAL':
    case 'DEC':
    case 'NUMERIC':
      return decimalType(cursor);
    case 'CHAR':
    case 'CHARACTER':
    case 'VARCHAR':
      cursor.parenthesized(integer);
      return Text;
    case 'TIME':
      throw unsupported({ feature: 'The TIME type' }, { at: cursor.originFrom(token) });
    case 'INTERVAL':
      return intervalUnits(cursor) ?? CalendarInterval;
    case 'ARRAY':
      return arrayOf(angled(cursor, dataType));
    case 'MAP':
      return angled(cursor, () => {
        const key = dataType(cursor);
        cursor.expect(',');
        return mapOf(key, dataType(cursor));
      });
    case 'STRUCT':
      return structOf(cursor.accept('<>') ? [] : angled(cursor, () => cursor.list(field)));
    default:
      throw unsupportedType({ name: token.key }, { at: cursor.originFrom(token) });
  }
}
