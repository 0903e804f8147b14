/** Guessing types from a sample, for `schema_of_json` and `schema_of_csv`. */
import { quoteName } from '../../../core/names.ts';
import {
  arrayOf,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Int,
  isNumeric,
  Long,
  MAX_PRECISION,
  sameType,
  sqlTypeName,
  structOf,
  Text,
  Timestamp,
  Void,
} from '../../../core/types.ts';
import { digitCount, parseDecimal } from '../../../core/values/decimal.ts';
import { compareValues } from '../../../core/values/value.ts';
import { widerType } from '../../expressions/coercion.ts';
import { type Json, JsonNumber, JsonObject } from './json-text.ts';
import type { Options } from './options.ts';
import { scalarReader } from './scalar-text.ts';

const reads = (text: string, type: DataType, options: Options): boolean =>
  scalarReader(type, options)(text) !== undefined;

function exactType(text: string): DataType {
  const number = parseDecimal(text);
  const precision = number ? Math.max(digitCount(number.unscaled), number.scale) : Number.POSITIVE_INFINITY;
  return number && precision <= MAX_PRECISION ? decimal(precision, number.scale) : Double;
}

function mergedStruct(members: readonly { name: string; type: DataType }[]): DataType {
  const types = new Map<string, DataType>();
  for (const { name, type } of members) types.set(name, merge(types.get(name) ?? Void, type));
  return structOf(
    [...types].sort(([a], [b]) => compareValues(a, b)).map(([name, type]) => ({ name, type, nullable: true })),
  );
}

/** Text holds whatever has nothing else in common. */
function merge(a: DataType, b: DataType): DataType {
  if (a.kind === 'struct' && b.kind === 'struct') return mergedStruct([...a.fields, ...b.fields]);
  if (a.kind === 'array' && b.kind === 'array') return arrayOf(merge(a.element, b.element));
  const agree = a.kind === 'void' || b.kind === 'void' || sameType(a, b) || (isNumeric(a) && isNumeric(b));
  return (agree ? widerType(a, b) : undefined) ?? Text;
}

function rawJsonType(json: Json, options: Options): DataType {
  if (json === null || json === '') return Void;
  if (Array.isArray(json)) return arrayOf(json.map((element) => rawJsonType(element, options)).reduce(merge, Void));
  if (json instanceof JsonObject)
    return mergedStruct(json.entries.map(([name, value]) => ({ name, type: rawJsonType(value, options) })));
  if (options.flag('primitivesAsString')) return Text;
  if (json instanceof JsonNumber) {
    if (json.isInteger) return reads(json.text, Long, options) ? Long : exactType(json.text);
    return options.flag('prefersDecimal') ? exactType(json.text) : Double;
  }
  if (typeof json === 'boolean') return Bool;
  if (options.flag('prefersDecimal') && parseDecimal(json)) return exactType(json);
  return options.flag('inferTimestamp') && reads(json, Timestamp, options) ? Timestamp : Text;
}

/** Drops structs that have no fields, and makes text of what was only seen as NULL. */
function settle(type: DataType, options: Options): DataType | undefined {
  if (type.kind === 'void') return options.flag('dropFieldIfAllNull') ? undefined : Text;
  if (type.kind === 'array') {
    const element = settle(type.element, options);
    return element && arrayOf(element);
  }
  if (type.kind !== 'struct') return type;
  const fields = type.fields.flatMap((field) => {
    const settled = settle(field.type, options);
    return settled ? { ...field, type: settled } : [];
  });
  return fields.length > 0 ? structOf(fields) : undefined;
}

export function jsonType(json: Json, options: Options): DataType {
  const type = rawJsonType(json, options);
  return (
    settle(type, options) ??
    (type.kind === 'void' ? Text : type.kind === 'array' ? arrayOf(structOf([])) : structOf([]))
  );
}

export function csvType(field: string | null, options: Options): DataType {
  if (field === null || field !== field.trim()) return Text;
  if (/^[+-]?\d+$/.test(field)) return [Int, Long].find((type) => reads(field, type, options)) ?? exactType(field);
  if (/^(true|false)$/i.test(field)) return Bool;
  if (reads(field, Double, options)) return Double;
  const mayBeDate = options.flag('preferDate', true) && (options.text('dateFormat') || /^\d{4}-\d\d-\d\d$/.test(field));
  return [...(mayBeDate ? [CalendarDate] : []), Timestamp].find((type) => reads(field, type, options)) ?? Text;
}

/** A type as a schema spells it, with the case of field names kept. */
export function schemaText(type: DataType): string {
  if (type.kind === 'array') return `ARRAY<${schemaText(type.element)}>`;
  if (type.kind !== 'struct') return sqlTypeName(type);
  const spell = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : quoteName(name));
  return `STRUCT<${type.fields.map((field) => `${spell(field.name)}: ${schemaText(field.type)}`).join(', ')}>`;
}
