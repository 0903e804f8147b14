import { parseDecimal, rescale } from '../core/values/decimal.ts';
import { compareValues, type Value } from '../core/values/value.ts';

export type ColumnKind = 'exact' | 'floating' | 'text';

type Row = readonly (string | null)[];

/** A result in a form that engines with different types can share. */
export interface Answer {
  readonly columns: readonly ColumnKind[];
  readonly rows: readonly Row[];
}

const FLOATING_TOLERANCE = 1e-8;

const scaleOf = (text: string): number => parseDecimal(text)?.scale ?? 0;

/** Engines round a quotient to different scales, so a decimal is right to its last digit and no further. */
function sameExact(a: string, b: string): boolean {
  const [x, y] = [parseDecimal(a), parseDecimal(b)];
  if (!x || !y) return false;
  const scale = Math.min(x.scale, y.scale) || Math.max(x.scale, y.scale);
  return rescale(x.unscaled, x.scale, scale) === rescale(y.unscaled, y.scale, scale);
}

function sameCell(a: string | null, b: string | null, kindA: ColumnKind, kindB: ColumnKind): boolean {
  if (a === b) return true;
  if (a === null || b === null || kindA === 'text' || kindB === 'text') return false;
  if (kindA === 'exact' && kindB === 'exact') return sameExact(a, b);
  const scale = kindA === 'exact' ? scaleOf(a) : kindB === 'exact' ? scaleOf(b) : 0;
  const [x, y] = [Number(a), Number(b)];
  const slack = FLOATING_TOLERANCE * Math.min(Math.abs(x), Math.abs(y)) + (scale > 0 ? 10 ** -scale : 0);
  return Math.abs(x - y) <= slack && Number.isFinite(x - y);
}

/** Numbers that the engines may round differently only break ties, so that both sides sort alike. */
function sortedRows({ columns, rows }: Answer, isRounded: readonly boolean[]): Row[] {
  const keyOf = (row: Row): Value => {
    const values = row.map((cell, i) => (cell === null || columns[i] === 'text' ? cell : Number(cell)));
    return [values.filter((_, i) => !isRounded[i]), values.filter((_, i) => isRounded[i]), row];
  };
  const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
  return keyed.sort((a, b) => compareValues(a.key, b.key)).map(({ row }) => row);
}

/** How two answers differ, the order of their rows aside. */
export function findDifference(a: Answer, b: Answer): string | undefined {
  if (a.columns.length !== b.columns.length) return `${a.columns.length} columns against ${b.columns.length}`;
  if (a.rows.length !== b.rows.length) return `${a.rows.length} rows against ${b.rows.length}`;
  const isRounded = a.columns.map((kind, i) => kind === 'floating' || b.columns[i] === 'floating');
  const [left, right] = [sortedRows(a, isRounded), sortedRows(b, isRounded)];
  const at = left.findIndex((row, r) =>
    row.some((cell, i) => !sameCell(cell, right[r][i], a.columns[i], b.columns[i])),
  );
  return at < 0 ? undefined : `${JSON.stringify(left[at])} against ${JSON.stringify(right[at])}`;
}
