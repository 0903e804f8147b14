/** Redis holds only bytes, which are read as their column's type says. */
import {
  type DataType,
  defineError,
  describeValue,
  type Field,
  isFloating,
  isIntegral,
  isNested,
  quoteName,
  sqlTypeName,
} from '../../core/connector/index.ts';

export const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

const unreadable = defineError(
  'UNREADABLE_DATABASE_VALUE',
  (p: { what: string; value: string; type: string }) => `${p.what} is ${p.value}, which is not of type ${p.type}.`,
);

const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

const REAL = /^([+-]?((\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?|Infinity)|NaN)$/;

/** Dates, times and decimals stay text, as in any row. */
function parse(text: string, type: DataType): unknown {
  if (isIntegral(type)) return /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
  if (isFloating(type)) return REAL.test(text) ? Number(text) : undefined;
  if (type.kind === 'boolean') return BOOLEANS.get(text.toLowerCase());
  return isNested(type) ? JSON.parse(text) : text;
}

export function fieldValue(hash: string, { name, type }: Field, cell: Buffer | null): unknown {
  if (cell === null || type.kind === 'binary') return cell;
  let cause: unknown;
  try {
    // Clients write `null` as empty text.
    const value = cell.length === 0 && type.kind !== 'string' ? null : parse(utf8.decode(cell), type);
    if (value !== undefined) return value;
  } catch (error) {
    cause = error;
  }
  const what = `The field ${quoteName(name)} of the Redis hash '${hash}'`;
  throw unreadable({ what, value: describeValue(String(cell)), type: sqlTypeName(type) }, { cause });
}

/** An integer must be spelt as a lookup would spell it, or the lookup would miss its row. */
export function idValue(prefix: string, id: string, type: DataType): unknown {
  if (type.kind === 'string') return id;
  if (/^(0|-?[1-9]\d*)$/.test(id)) return BigInt(id);
  const what = `The key of the Redis hash '${prefix}${id}'`;
  throw unreadable({ what, value: describeValue(id), type: sqlTypeName(type) });
}
