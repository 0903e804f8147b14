/** Rows that people put around the data. Each could also be data, so none is dropped or kept without being told. */
import { defineError } from '../../core/connector/index.ts';
import { excerpt } from '../text/errors.ts';
import type { IsValue, Row } from './header.ts';

const ambiguousRow = defineError(
  'AMBIGUOUS_ROW',
  (p: { path: string; line: number; text: string; meaning: string; remedy: string }) =>
    `In '${p.path}', line ${p.line}: ${excerpt(p.text)} may be ${p.meaning}. ${p.remedy}.`,
);

const TOTAL = /^(?:grand |sub)?(?:total[esit]?|totaal|totales|sum|summ[ae]|gesamt(?:summe)?):?$/i;
const MISSING = /^(?:#?n\/?a|null|none|nil|-+|\?)$/i;

/** A label such as `Total`, with only numbers beside it. */
export function looksLikeTotals(cells: readonly string[]): boolean {
  const [label = '', ...rest] = cells.map((cell) => cell.trim()).filter((cell) => cell !== '');
  return TOTAL.test(label) && rest.length > 0 && rest.every((cell) => /^\D{0,3}\d[\d\s.,'’]*\D{0,3}$/.test(cell));
}

export const unclearTotals = (path: string, line: number, text: string): Error =>
  ambiguousRow({
    path,
    line,
    text,
    meaning: 'a row of totals',
    remedy: 'Set `footer` to true to leave it out, or to false to read it as data',
  });

/** Refuses a row under the header that has words over columns of values, as units or a second row of names do. */
export function checkSecondRow(path: string, [header, second, ...rest]: readonly Row[], isValue: IsValue): void {
  if (rest.length < 2 || second.cells.some(isValue)) return;
  const words = second.cells.flatMap((cell, column) => (cell === '' ? [] : [{ cell, column }]));
  const overValues = words.filter(({ cell, column }) => {
    const below = rest.map(({ cells }) => cells[column] ?? '').filter((text) => text !== '');
    return !MISSING.test(cell) && below.length > 1 && below.every(isValue);
  });
  const isAllOfRow = overValues.length > 0 && overValues.length === words.length && second.cells.length > 1;
  if (!isAllOfRow && new Set(overValues.map(({ cell }) => cell)).size < 2) return;
  throw ambiguousRow({
    path,
    line: second.line,
    text: words.map(({ cell }) => cell).join(', '),
    meaning: 'units, or more of the header',
    remedy: `Set \`headerRows\` to 2 to leave it out or to 1 to read it as data, or \`skipLines\` to ${header.line} if it has the names`,
  });
}

/** How many fields at the end of every row are empty and have no name, as when each line ends in a separator. */
export function trailingFields([header, ...rest]: readonly Row[]): number {
  const width = rest[0]?.cells.length ?? header.cells.length;
  const used = Math.max(...[header, ...rest].map(({ cells }) => cells.findLastIndex((cell) => cell !== '') + 1));
  // The header may lack the last separator, but no name.
  return used > 0 && used < width && used <= header.cells.length ? width - used : 0;
}
