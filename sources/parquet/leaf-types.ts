import {
  Binary,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Float,
  Int,
  Long,
  MAX_PRECISION,
  SmallInt,
  Text,
  Timestamp,
  TimestampNtz,
  TinyInt,
} from '../../core/connector/index.ts';
import type { SchemaElement } from './metadata.ts';

/** What turns a stored value into one of the SQL type. */
export type Conversion = 'none' | 'unsigned' | 'bigEndian' | 'millis' | 'nanos' | 'int96' | 'float16';

export interface LeafType {
  readonly type: DataType;
  readonly conversion: Conversion;
  /** The writer's time zone, for dates and timestamps in Spark's legacy calendar. */
  readonly legacyZone?: string | undefined;
}

const as = (type: DataType, conversion: Conversion = 'none'): LeafType => ({ type, conversion });

/** By physical type and annotation. */
const LEAF_TYPES: Readonly<Record<string, LeafType>> = {
  BOOLEAN: as(Bool),
  INT32: as(Int),
  'INT32 INT_8': as(TinyInt),
  'INT32 INT_16': as(SmallInt),
  'INT32 INT_32': as(Int),
  'INT32 UINT_8': as(SmallInt),
  'INT32 UINT_16': as(Int),
  'INT32 UINT_32': as(Long, 'unsigned'),
  'INT32 DATE': as(CalendarDate),
  INT64: as(Long),
  'INT64 INT_64': as(Long),
  'INT64 UINT_64': as(decimal(20, 0), 'unsigned'),
  'INT64 TIMESTAMP_MILLIS': as(Timestamp, 'millis'),
  'INT64 TIMESTAMP_MICROS': as(Timestamp),
  'INT64 TIMESTAMP_NANOS': as(Timestamp, 'nanos'),
  INT96: as(Timestamp, 'int96'),
  FLOAT: as(Float),
  DOUBLE: as(Double),
  BYTE_ARRAY: as(Binary),
  'BYTE_ARRAY BSON': as(Binary),
  'BYTE_ARRAY UTF8': as(Text),
  'BYTE_ARRAY ENUM': as(Text),
  'BYTE_ARRAY JSON': as(Text),
  FIXED_LEN_BYTE_ARRAY: as(Binary),
  'FIXED_LEN_BYTE_ARRAY FLOAT16': as(Float, 'float16'),
};

function decimalType({ physical, precision, scale }: SchemaElement): LeafType | undefined {
  if (!(precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision)) return undefined;
  if (physical === 'INT32' || physical === 'INT64') return as(decimal(precision, scale));
  return physical?.endsWith('BYTE_ARRAY') ? as(decimal(precision, scale), 'bigEndian') : undefined;
}

/** Spark's type for a primitive column, if it has one. */
export function leafTypeOf(element: SchemaElement): LeafType | undefined {
  const { physical, annotation, isLocal } = element;
  if (annotation === 'DECIMAL') return decimalType(element);
  const found = LEAF_TYPES[annotation && annotation !== 'NULL' ? `${physical} ${annotation}` : `${physical}`];
  if (found && isLocal) return as(TimestampNtz, found.conversion);
  return found?.type === CalendarDate || found?.type === Timestamp
    ? { ...found, legacyZone: element.legacyZone }
    : found;
}

export const describeType = ({ physical, annotation, precision, scale }: SchemaElement): string =>
  `the type ${annotation === 'DECIMAL' ? `DECIMAL(${precision},${scale})` : (annotation ?? physical)}`;
