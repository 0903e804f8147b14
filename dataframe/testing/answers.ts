import type { Schema } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import { sqlLiteral } from './literals.ts';

/** A zero's sign is dropped, since either zero may stand for both in a group or a sort. */
export const linesOf = ({ schema, rows }: { schema: Schema; rows: readonly Value[][] }): string[] =>
  rows.map((row) => `(${row.map((value, i) => sqlLiteral(value === 0 ? 0 : value, schema[i].type)).join(', ')})`);

/** The lines of `all` that are left once each of `taken` has cancelled one. */
function without(all: readonly string[], taken: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of taken) counts.set(line, (counts.get(line) ?? 0) + 1);
  return all.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

const SHOWN_ROWS = 5;

const listed = (title: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : [`${title} (${lines.length}): ${lines.slice(0, SHOWN_ROWS).join(', ')}`];

/** How two answers differ, in any order. With `anyRows`, that many of the expected rows will do. */
export function differenceOf(expected: readonly string[], actual: readonly string[], anyRows?: number): string {
  const extra = listed('Extra rows', without(actual, expected));
  if (anyRows === undefined) return [...listed('Missing rows', without(expected, actual)), ...extra].join('\n');
  const due = Math.min(anyRows, expected.length);
  return [...(actual.length === due ? [] : [`It has ${actual.length} rows, not ${due}.`]), ...extra].join('\n');
}
