import { foldName, type Schema, sameName } from '../../core/connector/index.ts';

/** A record near the start of a file. */
export interface Row {
  readonly cells: readonly string[];
  /** A space follows each separator. */
  readonly isSpaced: boolean;
  readonly line: number;
  readonly nextLine: number;
  /** The address after it. */
  readonly end: number;
}

/** Whether a text is a number, a date or a boolean. */
export type IsValue = (text: string) => boolean;

const filled = (cells: readonly string[]): string[] => cells.filter((cell) => cell !== '');

/** Whether some column has a word in the first row and only values below it. */
function hasNameOverValues([first, ...rest]: readonly Row[], isValue: IsValue): boolean {
  return first.cells.some((name, i) => {
    const below = filled(rest.map(({ cells }) => cells[i] ?? ''));
    return name !== '' && !isValue(name) && below.length > 0 && below.every(isValue);
  });
}

/** As in `country,2023,2024`. */
const areYears = (values: readonly string[]): boolean =>
  values.length > 1 &&
  values.every(
    (value, i) => /^(19|20)\d\d$/.test(value) && (i === 0 || Math.abs(Number(value) - Number(values[i - 1])) === 1),
  );

export function startsWithHeader(rows: readonly Row[], isValue: IsValue, schema?: Schema): boolean {
  const { cells } = rows[0];
  if (hasNameOverValues(rows, isValue)) return true;
  if (schema) return schema.some(({ name }) => cells.some((cell) => sameName(cell, name)));
  const values = filled(cells).filter(isValue);
  return values.length === 0 || areYears(values);
}

/**
 * The rows without any title above the header. Taking data for a title would lose it, so a title must be narrower
 * than the table or fill its first cell only, and what follows must be a header with rows of its own width.
 */
export function findTable(rows: readonly Row[], isValue: IsValue): readonly Row[] {
  const widths = rows.map(({ cells }) => cells.length);
  const frequency = (width: number): number => widths.filter((other) => other === width).length;
  const width = widths.reduce((best, other) => (frequency(other) >= frequency(best) ? other : best), 0);
  const isOneCell = ({ cells }: Row): boolean => filled(cells.slice(1)).length === 0;
  const start = rows.findIndex((row) => row.cells.length === width && !isOneCell(row));
  if (start <= 0) return rows;

  const [title, table] = [rows.slice(0, start), rows.slice(start)];
  if (table.length < 2 || table[1].cells.length !== width || table[0].cells.some(isValue)) return rows;
  const isSetApart = table[0].line > title[start - 1].nextLine;
  const isPlainTitle = title.every(isOneCell) && (isSetApart || table[0].cells.every((cell) => cell !== ''));
  const isNarrow = title.every((row) => isOneCell(row) || row.cells.length < width);
  // A lone word over rows that all split is as likely the header of a column of "Smith, John".
  const isSure = isSetApart || hasNameOverValues(table, isValue) || (isPlainTitle && !table[0].isSpaced);
  return (isNarrow || isSetApart) && isSure ? table : rows;
}

/** As in Spark, a column with no name is called after its position, and those that share one have it added. */
export function columnNames(cells: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const cell of cells) counts.set(foldName(cell), (counts.get(foldName(cell)) ?? 0) + 1);
  return cells.map((cell, i) => (cell === '' ? `_c${i}` : counts.get(foldName(cell)) === 1 ? cell : `${cell}${i}`));
}
