/** Loops for the usual values of the usual types. Each is generated for its property, so V8 sees one shape of access. */
import { type ColumnData, columnOf, type Field, remembering, Text } from '../../core/connector/index.ts';

/** Text with more distinct values than this in a batch is not worth a dictionary. */
const MAX_ENTRIES = 4096;

/** Each stores `value` as row `i` of `out`, or gives up. */
const STORES = {
  double: `if (typeof value !== 'number') return false; out[i] = value;`,
  int: `if (typeof value !== 'number' || (value | 0) !== value) return false; out[i] = value;`,
  boolean: `if (typeof value !== 'boolean') return false; out[i] = value ? 1 : 0;`,
  bigint: `if (!Number.isSafeInteger(value)) return false;
    out[2 * i] = value; out[2 * i + 1] = Math.floor(value / 2 ** 32);`,
  string: `let code = entries.get(value);
    if (code === undefined) {
      if (typeof value !== 'string' || entries.size === ${MAX_ENTRIES}) return false;
      entries.set(value, code = entries.size);
    }
    out[i] = code;`,
};

const FIXED = { double: ['f64', Float64Array], int: ['i32', Int32Array], boolean: ['i8', Int8Array] } as const;

type Fill = (
  rows: readonly object[],
  first: number,
  count: number,
  out: ArrayLike<number>,
  valid: Uint8Array | undefined,
  entries: Map<string | null, number> | undefined,
) => boolean;

const compile = remembering((body) => new Function('rows', 'first', 'count', 'out', 'valid', 'entries', body) as Fill);

/** The name enters the code only as a JSON string. */
const fillFor = (kind: keyof typeof STORES, name: string): Fill =>
  compile(`for (let i = 0; i < count; i++) {
    const value = rows[first + i][${JSON.stringify(name)}];
    if (value === null || value === undefined) {
      if (valid === undefined) return false;
      valid[i] = 0;
    } else { ${STORES[kind]} }
  }
  return true;`);

/** `undefined` if the type or any value is unusual, or wrong. */
export function quickColumn(
  rows: readonly object[],
  first: number,
  count: number,
  { name, type: { kind }, nullable }: Field,
): ColumnData | undefined {
  if (!(kind in STORES) || name in Object.prototype) return undefined;
  const valid = nullable ? new Uint8Array(count).fill(1) : undefined;
  const fill = <Out extends ArrayLike<number>>(out: Out, entries?: Map<string | null, number>): Out | undefined =>
    fillFor(kind as keyof typeof STORES, name)(rows, first, count, out, valid, entries) ? out : undefined;
  if (kind === 'string') {
    // A NULL row keeps the code 0.
    const entries = new Map<string | null, number>(nullable ? [[null, 0]] : []);
    const codes = fill(new Uint16Array(count), entries);
    return codes && { storage: 'dictionary', codes, dictionary: columnOf(Text, [...entries.keys()]) };
  }
  if (kind === 'bigint') {
    const words = fill(new Int32Array(2 * count));
    return words && { storage: 'i64', values: new BigInt64Array(words.buffer), valid };
  }
  const [storage, Values] = FIXED[kind as keyof typeof FIXED];
  const values = fill(new Values(count));
  return values && { storage, values, valid };
}
