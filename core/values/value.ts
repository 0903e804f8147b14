import { type DataType, Int, Long, schemaOf, structOf } from '../types.ts';

/**
 * A SQL value in the exact form that literals, statistics and host functions use:
 *
 * - `boolean`, `string` and `Uint8Array` for BOOLEAN, STRING and BINARY;
 * - `number` for TINYINT to INT, FLOAT, DOUBLE, DATE (days since 1970) and year-month intervals (months);
 * - `bigint` for BIGINT, DECIMAL (unscaled), timestamps and day-time intervals (microseconds);
 * - an array for ARRAY (elements), STRUCT (fields by position), MAP (`[key, value]` pairs)
 *   and the calendar interval (`[months, days, microseconds]`).
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | readonly Value[];

export type MapEntries = readonly (readonly [Value, Value])[];

export const CALENDAR_INTERVAL_PARTS = structOf(schemaOf({ months: Int, days: Int, microseconds: Long }));

/** Whether the `Value`s of a type are bigints. */
export const isBigintType = ({ kind }: DataType): boolean =>
  kind === 'bigint' || kind === 'decimal' || kind === 'timestamp' || kind === 'timestamp_ntz' || kind === 'day_time';

/** Spark's order for two values of one type: NULL first, NaN last, strings by their UTF-8 bytes. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a === 'string') return compareText(a, b as string);
  if (a instanceof Uint8Array) return Buffer.compare(a, b as Uint8Array);
  if (typeof a === 'object') return compareSequences(a, b as readonly Value[]);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : Number(a > b);
}

function compareSequences(a: readonly Value[], b: readonly Value[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = compareValues(a[i], b[i]);
    if (order !== 0) return order;
  }
  return Math.sign(a.length - b.length);
}

/** Code point order, which is UTF-8's; JavaScript's own `<` puts surrogate pairs too early. */
function compareText(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return Math.sign((a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1));
}

/** Text that two values of one type share only if they are identical. */
export function valueKey(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof Uint8Array) return `x${Buffer.from(value).toString('hex')}`;
  if (Array.isArray(value)) return `[${value.map(valueKey).join()}]`;
  return Object.is(value, -0) ? '-0' : String(value);
}
