/** A SQL type that takes no parameters. */
export interface SimpleType<Kind extends string> {
  readonly kind: Kind;
}

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export const YEAR_MONTH_UNITS = ['year', 'month'] as const;
export const DAY_TIME_UNITS = ['day', 'hour', 'minute', 'second'] as const;
export type YearMonthUnit = (typeof YEAR_MONTH_UNITS)[number];
export type DayTimeUnit = (typeof DAY_TIME_UNITS)[number];

export interface YearMonthType {
  readonly kind: 'year_month';
  readonly from: YearMonthUnit;
  readonly to: YearMonthUnit;
}

export interface DayTimeType {
  readonly kind: 'day_time';
  readonly from: DayTimeUnit;
  readonly to: DayTimeUnit;
}

export interface ArrayType<Element extends DataType = DataType> {
  readonly kind: 'array';
  readonly element: Element;
}

export interface MapType<Key extends DataType = DataType, Item extends DataType = DataType> {
  readonly kind: 'map';
  readonly key: Key;
  readonly value: Item;
}

export interface StructType {
  readonly kind: 'struct';
  readonly fields: readonly Field[];
}

export interface Field {
  readonly name: string;
  readonly type: DataType;
  readonly nullable: boolean;
}

export type Schema = readonly Field[];

const simple = <Kind extends string>(kind: Kind): SimpleType<Kind> => Object.freeze({ kind });

/** The type of an untyped NULL. */
export const Void = simple('void');
export const Bool = simple('boolean');
export const TinyInt = simple('tinyint');
export const SmallInt = simple('smallint');
export const Int = simple('int');
export const Long = simple('bigint');
export const Float = simple('float');
export const Double = simple('double');
export const Text = simple('string');
export const Binary = simple('binary');
export const CalendarDate = simple('date');
export const Timestamp = simple('timestamp');
export const TimestampNtz = simple('timestamp_ntz');
/** Months, days and microseconds together, as `make_interval` gives. */
export const CalendarInterval = simple('interval');

export type IntegralType = typeof TinyInt | typeof SmallInt | typeof Int | typeof Long;
export type FloatingType = typeof Float | typeof Double;

export type DataType =
  | typeof Void
  | typeof Bool
  | IntegralType
  | FloatingType
  | DecimalType
  | typeof Text
  | typeof Binary
  | typeof CalendarDate
  | typeof Timestamp
  | typeof TimestampNtz
  | typeof CalendarInterval
  | YearMonthType
  | DayTimeType
  | ArrayType
  | MapType
  | StructType;

export type TypeKind = DataType['kind'];

export const MAX_PRECISION = 38;

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: 'decimal', precision, scale });

export const yearMonth = (from: YearMonthUnit = 'year', to: YearMonthUnit = 'month'): YearMonthType => ({
  kind: 'year_month',
  from,
  to,
});

export const dayTime = (from: DayTimeUnit = 'day', to: DayTimeUnit = 'second'): DayTimeType => ({
  kind: 'day_time',
  from,
  to,
});

export const arrayOf = <Element extends DataType>(element: Element): ArrayType<Element> => ({ kind: 'array', element });

export const mapOf = <Key extends DataType, Item extends DataType>(key: Key, value: Item): MapType<Key, Item> => ({
  kind: 'map',
  key,
  value,
});

export const structOf = (fields: readonly Field[]): StructType => ({ kind: 'struct', fields });

/** A schema of nullable columns. */
export const schemaOf = (columns: Readonly<Record<string, DataType>>): Schema =>
  Object.entries(columns).map(([name, type]) => ({ name, type, nullable: true }));

export const isIntegral = (type: DataType): type is IntegralType =>
  type.kind === 'int' || type.kind === 'bigint' || type.kind === 'smallint' || type.kind === 'tinyint';

export const isFloating = (type: DataType): type is FloatingType => type.kind === 'double' || type.kind === 'float';

export const isNumeric = (type: DataType): type is IntegralType | FloatingType | DecimalType =>
  isIntegral(type) || isFloating(type) || type.kind === 'decimal';

export const isTimestamp = (type: DataType): boolean => type.kind === 'timestamp' || type.kind === 'timestamp_ntz';

export const isDatetime = (type: DataType): boolean => type.kind === 'date' || isTimestamp(type);

export const isAnsiInterval = (type: DataType): type is YearMonthType | DayTimeType =>
  type.kind === 'year_month' || type.kind === 'day_time';

export const isNested = (type: DataType): type is ArrayType | MapType | StructType =>
  type.kind === 'array' || type.kind === 'map' || type.kind === 'struct';

export function innerTypes(type: DataType): readonly DataType[] {
  if (type.kind === 'array') return [type.element];
  if (type.kind === 'map') return [type.key, type.value];
  return type.kind === 'struct' ? type.fields.map((field) => field.type) : [];
}

/** Whether `type`, or any type nested in it, passes `test`. */
export const containsType = (type: DataType, test: (type: DataType) => boolean): boolean =>
  test(type) || innerTypes(type).some((inner) => containsType(inner, test));

/** The type as Spark's catalog spells it: `decimal(10,2)`, `array<string>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'year_month':
    case 'day_time':
      return type.from === type.to ? `interval ${type.from}` : `interval ${type.from} to ${type.to}`;
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${typeName(field.type)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

/** The type as messages spell it. */
export const sqlTypeName = (type: DataType): string => typeName(type).toUpperCase();

export const sameType = (a: DataType, b: DataType): boolean =>
  a === b || (a.kind === b.kind && typeName(a) === typeName(b));
