import { readSheet } from 'read-excel-file/node';
import { isSliceOver, limitExceeded, nextSlice, range, type Schema } from '../../core/connector/index.ts';
import { CheckedFile, failureIn } from '../binary/scan.ts';
import { columnNames, findTable, type IsValue, type Row, startsWithHeader } from '../csv/header.ts';
import { checkSecondRow, looksLikeTotals, unclearTotals } from '../csv/margins.ts';
import { type DataFile, openFile } from '../files/data-file.ts';
import { checkExpandedSize } from './expanded-size.ts';
import type { XlsxOptions } from './options.ts';

/** A workbook is held whole while it is parsed. */
const MAX_FILE_SIZE = 100 << 20;
const HEAD_ROWS = 40;

/** Numbers stay as the file spells them, so that their type is chosen from all of a column. */
type Stored = string | boolean | Date | { readonly digits: string } | null;

export interface Cell {
  readonly text: string;
  /** It is a number, a date or a boolean in the sheet, and `text` is its plainest spelling. */
  readonly isTyped: boolean;
}

export interface Sheet {
  readonly path: string;
  readonly hasHeader: boolean;
  readonly names: readonly string[];
  readonly rows: readonly { readonly line: number; readonly cells: readonly (Cell | undefined)[] }[];
}

function cellOf(stored: Stored): Cell | undefined {
  if (stored === null || stored === '') return undefined;
  if (typeof stored !== 'object') return { text: String(stored), isTyped: typeof stored === 'boolean' };
  // Excel writes 17 digits of a double, as in 1.1000000000000001.
  if ('digits' in stored)
    return { text: /^-?\d+$/.test(stored.digits) ? stored.digits : String(Number(stored.digits)), isTyped: true };
  // Times are stored as fractions of a day, and the library rounds down, so 12:30:15 can come as 12:30:14.999.
  const time = new Date(stored.getTime() + Number(stored.getUTCMilliseconds() === 999)).toISOString();
  return { text: time.replace(/(T00:00:00)?\.000Z$|Z$/, '').replace('T', ' '), isTyped: true };
}

async function readCells(
  file: DataFile,
  sheet: string | number | undefined,
  signal: AbortSignal,
): Promise<(Cell | undefined)[][]> {
  if (file.size > MAX_FILE_SIZE)
    throw limitExceeded({ what: `The size of '${file.path}' in bytes`, limit: MAX_FILE_SIZE });
  const open = openFile(file, signal);
  try {
    const bytes = await new CheckedFile(open, file.size).read(0, file.size);
    checkExpandedSize(bytes, file.path);
    // The library takes no signal, but this is called all through its work.
    const parseNumber = (digits: string): Stored => {
      signal.throwIfAborted();
      return { digits };
    };
    const rows: (Cell | undefined)[][] = [];
    for (const row of await readSheet(bytes, sheet ?? 1, { trim: false, parseNumber })) {
      if (isSliceOver()) await nextSlice();
      signal.throwIfAborted();
      rows.push((row as Stored[]).map(cellOf));
    }
    return rows;
  } catch (cause) {
    signal.throwIfAborted();
    throw failureIn(file, cause);
  } finally {
    open.close();
  }
}

/** The table in a sheet, without any title above it, empty rows, or empty columns beside it. */
export async function readTable(
  file: DataFile,
  options: XlsxOptions,
  isValue: IsValue,
  schema: Schema | undefined,
  signal: AbortSignal,
): Promise<Sheet> {
  const filled = (await readCells(file, options.sheet, signal))
    .map((cells, i) => ({ line: i + 1, cells }))
    .slice(options.skipLines ?? 0)
    .filter(({ cells }) => cells.some(Boolean));
  const usedIn = (rows: typeof filled): number[] =>
    range(rows[0]?.cells.length ?? 0).filter((column) => rows.some(({ cells }) => cells[column]));
  const textsOf = (rows: typeof filled, columns: readonly number[]): Row[] =>
    rows.slice(0, HEAD_ROWS).map(({ line, cells }) => {
      const texts = columns.map((column) => cells[column]?.text.trim() ?? '');
      return { cells: texts, isSpaced: false, line, nextLine: line + 1, end: 0 };
    });

  const mayHaveTitle = options.skipLines === undefined && options.header !== false;
  const firstLine = mayHaveTitle ? findTable(textsOf(filled, usedIn(filled)), isValue)[0]?.line : 0;
  const table = filled.filter(({ line }) => line >= firstLine);
  const columns = usedIn(table);
  const head = textsOf(table, columns);
  const hasHeader = head.length > 0 && (options.header ?? startsWithHeader(head, isValue, schema));
  if (hasHeader && options.headerRows === undefined) checkSecondRow(file.path, head, isValue);
  const rows = table.slice(hasHeader ? (options.headerRows ?? 1) : 0, options.footer ? -1 : undefined);
  const [last] = textsOf(rows.slice(-1), columns);
  if (last && options.footer === undefined && looksLikeTotals(last.cells)) {
    throw unclearTotals(file.path, last.line, last.cells.join());
  }
  return {
    path: file.path,
    hasHeader,
    names: columnNames(columns.map((_, i) => (hasHeader ? head[0].cells[i] : ''))),
    rows: rows.map(({ line, cells }) => ({ line, cells: columns.map((i) => cells[i]) })),
  };
}
