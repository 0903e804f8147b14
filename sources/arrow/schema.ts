/** Types are told by `typeId`, so tables from any copy of the library will do. */
import * as arrow from 'apache-arrow';
import {
  arrayOf,
  Binary,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  dayTime,
  decimal,
  Float,
  Int,
  Long,
  MAX_PRECISION,
  mapOf,
  type Schema,
  SmallInt,
  structOf,
  Text,
  Timestamp,
  TimestampNtz,
  TinyInt,
  Void,
  yearMonth,
} from '../../core/connector/index.ts';

const is = arrow.DataType;
const INTEGERS: Record<number, DataType> = { 8: TinyInt, 16: SmallInt, 32: Int, 64: Long, 128: decimal(20, 0) };

/** Arrow lets a field go without a name. */
export const schemaOfFields = (fields: readonly arrow.Field[]): Schema =>
  fields.map(({ name, type }) => ({ name: name ?? '', type: typeOf(type) ?? Binary, nullable: true }));

/** Nothing for a type that we lack. Such a column shows as BINARY, and is refused only if it is read. */
export function typeOf(type: arrow.DataType): DataType | undefined {
  if (is.isNull(type)) return Void;
  if (is.isBool(type)) return Bool;
  if (is.isInt(type)) return INTEGERS[type.isSigned ? type.bitWidth : 2 * type.bitWidth];
  if (is.isFloat(type)) return type.precision === arrow.Precision.DOUBLE ? Double : Float;
  if (is.isUtf8(type) || is.isLargeUtf8(type) || is.isUtf8View(type)) return Text;
  if (is.isBinary(type) || is.isLargeBinary(type) || is.isBinaryView(type) || is.isFixedSizeBinary(type)) return Binary;
  if (is.isDate(type)) return CalendarDate;
  if (is.isTimestamp(type)) return type.timezone ? Timestamp : TimestampNtz;
  if (is.isDuration(type)) return dayTime();
  if (is.isInterval(type)) return type.unit === arrow.IntervalUnit.YEAR_MONTH ? yearMonth() : undefined;
  if (is.isDictionary(type)) return typeOf(type.dictionary);
  if (is.isStruct(type)) return structOf(schemaOfFields(type.children));
  if (is.isDecimal(type)) {
    const { bitWidth, precision, scale } = type;
    const fits = bitWidth === 128 && precision > 0 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision;
    return fits ? decimal(precision, scale) : undefined;
  }
  if (is.isList(type) || is.isLargeList(type) || is.isFixedSizeList(type)) {
    return arrayOf(schemaOfFields(type.children)[0].type);
  }
  if (!is.isMap(type)) return undefined;
  const [key, value] = schemaOfFields(type.children[0].type.children);
  return mapOf(key.type, value.type);
}
