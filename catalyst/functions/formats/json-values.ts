/** Between JSON trees and SQL values. */
import {
  type DataType,
  innerTypes,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  type MapType,
  type StructType,
} from '../../../core/types.ts';
import { MICROS_PER_SECOND } from '../../../core/values/calendar.ts';
import type { MapEntries, Value } from '../../../core/values/value.ts';
import { asText, type Json, JsonNumber, JsonObject, printJson } from './json-text.ts';
import type { Options } from './options.ts';
import { scalarReader, scalarWriter } from './scalar-text.ts';

/** Gives `undefined` if `json` does not fit at all. A struct does without fields that do not, and calls `onLoss`. */
type JsonReader = (json: Json, onLoss: () => void) => Value | undefined;

const allRead = (values: (Value | undefined)[]): Value[] | undefined =>
  values.every((value) => value !== undefined) ? values : undefined;

function structReader({ fields }: StructType, options: Options): JsonReader {
  const byName = new Map(
    fields.map(({ name, type }, position) => [name, { position, read: jsonReader(type, options) }]),
  );
  return (json, onLoss) => {
    if (!(json instanceof JsonObject)) return undefined;
    const values: Value[] = fields.map(() => null);
    for (const [key, member] of json.entries) {
      const field = byName.get(key);
      if (!field) continue;
      const value = field.read(member, onLoss);
      if (value === undefined) onLoss();
      else values[field.position] = value;
    }
    return values;
  };
}

/** Of entries with one key, the last wins. */
function mapReader(type: MapType, options: Options): JsonReader {
  const read = jsonReader(type.value, options);
  return (json, onLoss) => {
    if (!(json instanceof JsonObject)) return undefined;
    return allRead([...new Map(json.entries)].map(([key, member]) => allRead([key, read(member, onLoss)])));
  };
}

function numberReader(type: DataType, options: Options): JsonReader {
  const read = scalarReader(type, options);
  return (json) => {
    if (json instanceof JsonNumber) return read(json.text);
    if (typeof json !== 'string' || isIntegral(type)) return undefined;
    return isFloating(type) && !/^(NaN|[+-]?Infinity|[+-]INF)$/.test(json) ? undefined : read(json);
  };
}

function presentReader(type: DataType, options: Options): JsonReader {
  if (isNumeric(type)) return numberReader(type, options);
  switch (type.kind) {
    case 'struct':
      return structReader(type, options);
    case 'map':
      return mapReader(type, options);
    case 'array': {
      const read = jsonReader(type.element, options);
      return (json, onLoss) =>
        Array.isArray(json) ? allRead(json.map((element) => read(element, onLoss))) : undefined;
    }
    case 'void':
      return () => null;
    case 'string':
      return asText;
    case 'boolean':
      return (json) => (typeof json === 'boolean' ? json : undefined);
    case 'binary':
      return (json) =>
        typeof json === 'string' && /^[\w+/=\s]*$/.test(json) ? Buffer.from(json, 'base64') : undefined;
    default: {
      const read = scalarReader(type, options);
      return (json) => {
        const isSeconds = type.kind === 'timestamp' && json instanceof JsonNumber && /^-?\d{1,12}$/.test(json.text);
        if (isSeconds) return BigInt(json.text) * MICROS_PER_SECOND;
        return typeof json === 'string' ? read(json) : undefined;
      };
    }
  }
}

export function jsonReader(type: DataType, options: Options): JsonReader {
  const read = presentReader(type, options);
  return (json, onLoss) => (json === null ? null : read(json, onLoss));
}

type JsonWriter = (value: Value) => Json;

/** As Java prints a `BigDecimal`: with an exponent below a millionth. */
function decimalText(plain: string): string {
  const [, sign, zeros, first, rest] = /^(-?)0\.(0{6,})(\d)(\d*)$/.exec(plain) ?? [];
  return zeros ? `${sign}${first}${rest && '.'}${rest}E-${zeros.length + 1}` : plain;
}

function presentWriter(type: DataType, options: Options): JsonWriter {
  switch (type.kind) {
    case 'array': {
      const write = jsonWriter(type.element, options);
      return (elements) => (elements as Value[]).map(write);
    }
    case 'map': {
      const [writeKey, write] = [keyWriter(type.key, options), jsonWriter(type.value, options)];
      return (entries) => new JsonObject((entries as MapEntries).map(([key, value]) => [writeKey(key), write(value)]));
    }
    case 'struct': {
      const writers = type.fields.map((field) => jsonWriter(field.type, options));
      const dropsNulls = options.flag('ignoreNullFields', true);
      return (values) => {
        const entries = (values as Value[]).map((value, i) => [type.fields[i].name, writers[i](value)] as const);
        return new JsonObject(dropsNulls ? entries.filter(([, value]) => value !== null) : entries);
      };
    }
    case 'boolean':
      return (value) => value as boolean;
    case 'binary':
      return (value) => Buffer.from(value as Uint8Array).toString('base64');
    default: {
      const write = scalarWriter(type, options);
      if (!isNumeric(type)) return write;
      if (isIntegral(type)) return (value) => new JsonNumber(`${value}`);
      return (value) =>
        typeof value === 'number' && !Number.isFinite(value) ? write(value) : new JsonNumber(decimalText(write(value)));
    }
  }
}

/** A nested key is written as Spark's rows print. */
export function keyWriter(type: DataType, options: Options): (key: Value) => string {
  if (!isNested(type)) return scalarWriter(type, options);
  const writers = innerTypes(type).map((inner) => keyWriter(inner, options));
  return (key) =>
    `[${(key as Value[]).map((part, i) => (part === null ? 'null' : writers[i % writers.length](part)))}]`;
}

function jsonWriter(type: DataType, options: Options): JsonWriter {
  const write = presentWriter(type, options);
  return (value) => (value === null ? null : write(value));
}

export function jsonPrinter(type: DataType, options: Options, newLine?: string): (value: Value) => string {
  const write = jsonWriter(type, options);
  return (value) => printJson(write(value), { spell: ({ text }) => text, newLine });
}
