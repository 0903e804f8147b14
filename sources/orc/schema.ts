import {
  arrayOf,
  Binary,
  Bool,
  CalendarDate,
  DAY_TIME_UNITS,
  type DataType,
  Double,
  dayTime,
  decimal,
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
  YEAR_MONTH_UNITS,
  yearMonth,
} from '../../core/connector/index.ts';
import { checkDepth } from '../binary/nest.ts';
import { check } from '../files/errors.ts';
import type { Message } from './protobuf.ts';

/** By their numbers in the file. */
// biome-ignore format: a list of words
const KINDS = [
  'boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'string', 'binary', 'timestamp',
  'list', 'map', 'struct', 'union', 'decimal', 'date', 'varchar', 'char', 'instant',
] as const;

type Kind = (typeof KINDS)[number];

/** A column of the file, or a part of one. It is plain data. */
export interface OrcColumn {
  readonly id: number;
  readonly kind: Kind;
  readonly type: DataType;
  readonly children: readonly OrcColumn[];
}

const TYPE = { kind: 1, children: 2, names: 3, precision: 5, scale: 6, attributes: 7 };
const ATTRIBUTE = { key: 1, value: 2 };
const DAMAGED = 'its schema is damaged';
/** Of the decimals of Hive 0.11, which states none. */
const DEFAULT_SCALE = 10;

const SIMPLE_TYPES: Partial<Record<Kind, DataType>> = {
  boolean: Bool,
  byte: TinyInt,
  short: SmallInt,
  int: Int,
  long: Long,
  float: Float,
  double: Double,
  string: Text,
  varchar: Text,
  char: Text,
  binary: Binary,
  date: CalendarDate,
  timestamp: Timestamp,
  instant: Timestamp,
};

/** Spark stores the types that ORC lacks as integers, and names them in an attribute. */
function sparkType(kind: Kind, entry: Message): DataType | undefined {
  const attributes = entry.messages(TYPE.attributes);
  const name = attributes.find((pair) => pair.text(ATTRIBUTE.key) === 'spark.sql.catalyst.type')?.text(ATTRIBUTE.value);
  if (kind === 'long' && name === 'timestamp_ntz') return TimestampNtz;
  const named = <Unit extends string>(units: readonly Unit[]): Unit[] => units.filter((unit) => name?.includes(unit));
  const [months, times] = [named(YEAR_MONTH_UNITS), named(DAY_TIME_UNITS)];
  if (kind === 'int' && months.length > 0) return yearMonth(months[0], months.at(-1));
  return kind === 'long' && times.length > 0 ? dayTime(times[0], times.at(-1)) : undefined;
}

function typeOf(kind: Kind, entry: Message, parts: readonly DataType[]): DataType {
  const struct = (names: readonly string[]): DataType => {
    check(names.length === parts.length, DAMAGED);
    return structOf(names.map((name, i) => ({ name, type: parts[i], nullable: true })));
  };
  if (kind === 'struct') return struct(entry.texts(TYPE.names));
  if (kind === 'union') return struct(parts.map((_, i) => `member${i}`));
  check(parts.length === (kind === 'map' ? 2 : kind === 'list' ? 1 : 0), DAMAGED);
  if (kind === 'list') return arrayOf(parts[0]);
  if (kind === 'map') return mapOf(parts[0], parts[1]);
  if (kind !== 'decimal') return sparkType(kind, entry) ?? (SIMPLE_TYPES[kind] as DataType);
  const [precision, scale = 0] = [entry.number(TYPE.precision), entry.number(TYPE.scale)];
  if (!precision) return decimal(MAX_PRECISION, DEFAULT_SCALE);
  check(precision <= MAX_PRECISION && scale <= precision, DAMAGED);
  return decimal(precision, scale);
}

/** The tree of columns, from its list in depth-first order. */
export function columnTree(entries: readonly Message[]): OrcColumn {
  let next = 0;
  function column(id: number, depth: number): OrcColumn {
    check(id === next++ && id < entries.length, DAMAGED);
    checkDepth(depth);
    const entry = entries[id];
    const kind = KINDS[entry.number(TYPE.kind) ?? 0];
    check(kind, 'it has a type of column that is not supported');
    const children = entry.numbers(TYPE.children).map((child) => column(child, depth + 1));
    const parts = children.map(({ type }) => type);
    return { id, kind, children, type: typeOf(kind, entry, parts) };
  }
  return column(0, 0);
}

export const idsIn = ({ id, children }: OrcColumn): number[] => [id, ...children.flatMap(idsIn)];
