import { hiddenField } from '../collections.ts';
import { defineError } from '../errors.ts';
import { type DataType, Long } from '../types.ts';
import { floorDivide, MICROS_PER_DAY } from './calendar.ts';
import { formatDate, formatLocalTimestamp } from './datetime-text.ts';
import { decimalToNumber, formatDecimal } from './decimal.ts';
import { formatIsoDuration } from './interval-text.ts';
import type { MapEntries, Value } from './value.ts';

/** Choices in how SQL values appear in JavaScript. */
export interface ValueOptions {
  /** `'auto'`, the default, gives a `number` when that is exact. */
  readonly bigints?: 'auto' | 'always';
  readonly decimals?: 'string' | 'number';
  readonly timestamps?: 'date' | 'string';
}

/** A SQL map, which goes through `JSON.stringify` as an object. */
export class SqlMap<K, V> extends Map<K, V> {
  toJSON(): Record<string, V> {
    const keyText = (key: K): string => (typeof key === 'object' ? JSON.stringify(key) : String(key));
    return Object.fromEntries([...this].map(([key, value]) => [keyText(key), value]));
  }
}

/** In the date itself, since a `WeakMap` slows to a crawl at a few million keys. */
const exactInstant = hiddenField<Date, bigint>();

function dateOf(micros: bigint): Date {
  const date = new Date(Number(floorDivide(micros, 1000n)));
  if (micros % 1000n !== 0n) exactInstant.add(date, micros);
  return date;
}

/** A date's instant, with the microseconds that it had if it came from a query and is unchanged. */
export function microsOf(date: Date): bigint {
  const millis = BigInt(date.getTime());
  const exact = exactInstant.has(date) ? exactInstant.get(date) : undefined;
  return exact !== undefined && floorDivide(exact, 1000n) === millis ? exact : millis * 1000n;
}

const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

type BigintForm = 'number' | 'bigint';

/** A BIGINT that a schema declares to be of one JavaScript type. To the engine it is a BIGINT like any other. */
export const declaredLong = (form: BigintForm): typeof Long & { readonly form: BigintForm } => ({ ...Long, form });

export const bigintForm = (
  type: DataType & { readonly form?: BigintForm },
  options: ValueOptions,
): BigintForm | 'auto' => type.form ?? (options.bigints === 'always' ? 'bigint' : 'auto');

const unsafeInteger = defineError(
  'UNSAFE_INTEGER',
  (p: { value: string }) =>
    `${p.value} is too large to be a number, as its schema declares. Declare it \`z.bigint()\`.`,
);

function bigintConverter(form: BigintForm | 'auto'): (value: bigint) => number | bigint {
  if (form === 'bigint') return (value) => value;
  return (value) => {
    if (value >= -MAX_SAFE && value <= MAX_SAFE) return Number(value);
    if (form === 'number') throw unsafeInteger({ value: String(value) });
    return value;
  };
}

/** Turns the exact form of a value into the form that users see. */
export function toJsConverter(type: DataType, options: ValueOptions): (value: Value) => unknown {
  const convert = presentConverter(type, options) as (value: Value) => unknown;
  return (value) => (value === null ? null : convert(value));
}

function presentConverter(type: DataType, options: ValueOptions): (value: never) => unknown {
  switch (type.kind) {
    case 'bigint':
      return bigintConverter(bigintForm(type, options));
    case 'decimal':
      return (value: bigint) => (options.decimals === 'number' ? decimalToNumber : formatDecimal)(value, type.scale);
    case 'date':
      return formatDate;
    case 'timestamp':
      return options.timestamps === 'string' ? (value: bigint) => `${formatLocalTimestamp(value, 'T')}Z` : dateOf;
    case 'timestamp_ntz':
      return (value: bigint) => formatLocalTimestamp(value, 'T');
    case 'year_month':
      return (months: number) => (months === 0 ? 'P0M' : formatIsoDuration(months, 0, 0n));
    case 'day_time':
      return (micros: bigint) => formatIsoDuration(0, Number(micros / MICROS_PER_DAY), micros % MICROS_PER_DAY);
    case 'interval':
      return (parts: [number, number, bigint]) => formatIsoDuration(...parts);
    case 'array': {
      const element = toJsConverter(type.element, options);
      return (elements: Value[]) => elements.map(element);
    }
    case 'map': {
      const [key, item] = [toJsConverter(type.key, options), toJsConverter(type.value, options)];
      return (entries: MapEntries) => new SqlMap(entries.map((entry) => [key(entry[0]), item(entry[1])]));
    }
    case 'struct': {
      const names = distinctNames(type.fields.map((field) => field.name));
      const fields = type.fields.map((field) => toJsConverter(field.type, options));
      return (values: Value[]) => Object.fromEntries(values.map((value, i) => [names[i], fields[i](value)]));
    }
    default:
      return (value: Value) => value;
  }
}

/** Object keys for columns: a name that is already taken gets a suffix, so that no column is lost. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const seen = new Set<string>();
  return names.map((name) => {
    if (seen.size < seen.add(name).size) return name;
    let suffix = 1;
    while (taken.has(`${name}_${suffix}`)) suffix++;
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}
