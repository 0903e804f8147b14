import { inspect } from 'node:util';
import { isDate, isMap, isUint8Array } from 'node:util/types';
import { defineError } from '../errors.ts';
import { boundsOf } from '../storage.ts';
import { type DataType, sqlTypeName } from '../types.ts';
import { splitMicros } from './calendar.ts';
import { parseDate, parseLocalTimestamp, parseTimestamp } from './datetime-text.ts';
import { parseDecimal, rescale } from './decimal.ts';
import type { TimeZone } from './time-zone.ts';
import { microsOf } from './to-js.ts';
import { isBigintType, type Value } from './value.ts';

export const valueMismatch = defineError(
  'VALUE_TYPE_MISMATCH',
  (p: { value: string; type: string }) => `${p.value} is not a value of type ${p.type}.`,
);

export const describeValue = (value: unknown): string =>
  inspect(value, { depth: 1, maxStringLength: 60, maxArrayLength: 5, breakLength: Number.POSITIVE_INFINITY });

/** Turns a JavaScript value into the exact form of `type`. It throws rather than round or guess. */
export function fromJsConverter(type: DataType, zone: TimeZone): (value: unknown) => Value {
  const convert = presentConverter(type, zone);
  return (value) => {
    if (value === null || value === undefined) return null;
    const converted = convert(value);
    if (converted === undefined) throw valueMismatch({ value: describeValue(value), type: sqlTypeName(type) });
    return converted;
  };
}

const isValidInstant = (value: unknown): value is Date => isDate(value) && !Number.isNaN(value.getTime());

function presentConverter(type: DataType, zone: TimeZone): (value: unknown) => Value | undefined {
  const fromTime =
    (parse: (text: string) => Value | undefined, convert: (instant: bigint) => Value) => (value: unknown) =>
      typeof value === 'string' ? parse(value) : isValidInstant(value) ? convert(microsOf(value)) : undefined;
  switch (type.kind) {
    case 'boolean':
      return (value) => (typeof value === 'boolean' ? value : undefined);
    case 'string':
      return (value) => (typeof value === 'string' ? value : undefined);
    case 'binary':
      return (value) => (isUint8Array(value) ? value : undefined);
    case 'float':
      return (value) => (typeof value === 'number' ? Math.fround(value) : undefined);
    case 'double':
      return (value) => (typeof value === 'number' ? value : undefined);
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
    case 'decimal':
      return exactNumberConverter(type);
    case 'date':
      return fromTime(parseDate, (instant) => splitMicros(zone.toLocal(instant)).days);
    case 'timestamp':
      return fromTime(
        (text) => parseTimestamp(text, zone),
        (instant) => instant,
      );
    case 'timestamp_ntz':
      return fromTime(
        (text) => parseLocalTimestamp(text)?.local,
        (instant) => zone.toLocal(instant),
      );
    case 'array': {
      const element = fromJsConverter(type.element, zone);
      return (value) => (Array.isArray(value) ? Array.from(value, element) : undefined);
    }
    case 'map': {
      const [key, item] = [presentConverter(type.key, zone), fromJsConverter(type.value, zone)];
      return (value) => {
        if (typeof value !== 'object' || Array.isArray(value)) return undefined;
        const entries = (isMap(value) ? [...value] : Object.entries(value as object)).map(([k, v]) => [
          key(k),
          item(v),
        ]);
        return entries.some(([k]) => k === undefined) ? undefined : (entries as Value);
      };
    }
    case 'struct': {
      const fields = type.fields.map((field) => fromJsConverter(field.type, zone));
      return (value) =>
        typeof value === 'object' && !Array.isArray(value)
          ? type.fields.map(({ name }, i) => fields[i](propertyOf(value as object, name)))
          : undefined;
    }
    default:
      return () => undefined;
  }
}

/** A field of an object or class instance. What every object inherits, as `constructor`, is not a field. */
export function propertyOf(object: object, name: string): unknown {
  return name in Object.prototype && !Object.hasOwn(object, name)
    ? undefined
    : (object as Record<string, unknown>)[name];
}

function exactNumberConverter(type: DataType): (value: unknown) => Value | undefined {
  const { min, max } = boundsOf(type);
  const scale = type.kind === 'decimal' ? type.scale : 0;
  return (value) => {
    let unscaled: bigint;
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) {
      unscaled = rescale(BigInt(value as bigint | number), 0, scale);
    } else {
      const isText = type.kind === 'decimal' && (typeof value === 'number' || typeof value === 'string');
      const written = isText ? parseDecimal(String(value)) : undefined;
      if (!written) return undefined;
      unscaled = rescale(written.unscaled, written.scale, scale);
      if (rescale(unscaled, scale, written.scale) !== written.unscaled) return undefined;
    }
    if (unscaled < min || unscaled > max) return undefined;
    return isBigintType(type) ? unscaled : Number(unscaled);
  };
}
