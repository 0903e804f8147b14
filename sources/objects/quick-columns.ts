/** Loops for the usual values of the usual types. Each is generated for its property, so V8 sees one shape of access. */
import {
  type ColumnData,
  columnOf,
  type Field,
  type FlatColumn,
  remembering,
  Text,
} from '../../core/connector/index.ts';
import { isRow } from './rows.ts';

/** Text with more distinct values than this in a batch is not worth a dictionary. */
const MAX_ENTRIES = 4096;

/** Each stores `value` as row `i` of `out`, or gives up. */
const STORES = {
  double: `if (typeof value !== 'number') return; out[i] = value;`,
  int: `if (typeof value !== 'number' || (value | 0) !== value) return; out[i] = value;`,
  boolean: `if (typeof value !== 'boolean') return; out[i] = value ? 1 : 0;`,
  bigint: `if (!Number.isSafeInteger(value)) return;
    out[2 * i] = value; out[2 * i + 1] = Math.floor(value / 2 ** 32);`,
  string: `let code = codes.get(value);
    if (code === undefined) {
      if (typeof value !== 'string' || codes.size === ${MAX_ENTRIES}) return;
      codes.set(value, code = codes.size);
    }
    out[i] = code;`,
};

const FIXED = { double: ['f64', Float64Array], int: ['i32', Int32Array], boolean: ['i8', Int8Array] } as const;

type Codes = Map<string | null, number>;

/** Gives the validity of the rows, which is `null` if all have a value; or `undefined` if it gave up. */
type Fill = (
  rows: readonly object[],
  first: number,
  count: number,
  out: ArrayLike<number>,
  codes?: Codes,
) => Uint8Array | null | undefined;

const compile = remembering(
  (body) => new Function('isRow', `return (rows, first, count, out, codes) => { ${body} }`)(isRow) as Fill,
);

/** The name enters the code only as a JSON string. */
const fillFor = (kind: keyof typeof STORES, { name, nullable }: Field): Fill =>
  compile(`let valid = null;
  for (let i = 0; i < count; i++) {
    const value = rows[first + i]?.[${JSON.stringify(name)}];
    if (value === null || value === undefined) {
      if (value === undefined && !isRow(rows[first + i])) return;
      ${nullable ? 'valid ??= new Uint8Array(count).fill(1); valid[i] = 0;' : 'return;'}
    } else { ${STORES[kind]} }
  }
  return valid;`);

/** Gives `undefined` if any value is unusual, or wrong. */
export type QuickReader = (rows: readonly object[], first: number, count: number) => ColumnData | undefined;

/** Batches share a dictionary for as long as they add nothing to it, so the engine works out each entry once. */
function textReader(field: Field): QuickReader {
  const fill = fillFor('string', field);
  // A NULL row keeps the code 0.
  const noEntries = (): Codes => new Map(field.nullable ? [[null, 0]] : []);
  let known = noEntries();
  let dictionary: FlatColumn | undefined;
  return function read(rows, first, count): ColumnData | undefined {
    const [codes, size] = [new Uint16Array(count), known.size];
    if (fill(rows, first, count, codes, known) === undefined) {
      const hadEntries = dictionary !== undefined;
      [known, dictionary] = [noEntries(), undefined];
      return hadEntries ? read(rows, first, count) : undefined;
    }
    if (!dictionary || known.size > size) dictionary = columnOf(Text, [...known.keys()]);
    return { storage: 'dictionary', codes, dictionary };
  };
}

/** Reads the batches of one column, if its type is a usual one. */
export function quickReader(field: Field): QuickReader | undefined {
  const kind = field.type.kind as keyof typeof STORES;
  if (!(kind in STORES) || field.name in Object.prototype || field.name === 'length') return undefined;
  if (kind === 'string') return textReader(field);
  const fill = fillFor(kind, field);
  return (rows, first, count) => {
    const out = kind === 'bigint' ? new Int32Array(2 * count) : new FIXED[kind][1](count);
    const valid = fill(rows, first, count, out);
    if (valid === undefined) return undefined;
    return kind === 'bigint'
      ? { storage: 'i64', values: new BigInt64Array(out.buffer), valid: valid ?? undefined }
      : { storage: FIXED[kind][0], values: out, valid: valid ?? undefined };
  };
}
