import { type Arena, limitExceeded, range, type Schema, sumOf } from '../../core/connector/index.ts';
import type { TextWindow } from '../text/text-window.ts';
import { exportOptions } from './exports.ts';
import { columnNames, findTable, type IsValue, type Row, startsWithHeader } from './header.ts';
import { checkSecondRow, trailingFields } from './margins.ts';
import type { CsvOptions } from './options.ts';
import { MAX_RECORD_SIZE, unfinishedRecord } from './records.ts';
import { type Dialect, MAX_COLUMNS, Splitter } from './splitter.ts';

/** Where the table is in a file, and how it is written. It is plain data. */
export interface Layout {
  readonly dialect: Dialect;
  readonly names: readonly string[];
  /** The number of fields in a record. Those past the names must be empty. */
  readonly width: number;
  /** Whether the last row is to be left out. If that is not known, one that looks like totals is an error. */
  readonly hasFooter: boolean | undefined;
  readonly hasHeader: boolean;
  /** The data starts on this line, after any title and header. */
  readonly firstLine: number;
}

export interface LayoutHints {
  readonly options: CsvOptions;
  readonly schema: Schema | undefined;
  readonly isValue: IsValue;
}

/** The start of a file as one dialect reads it. */
interface Trial {
  readonly dialect: Dialect;
  /** From the header, or the first data row, on. */
  readonly rows: readonly Row[];
  readonly isBroken: boolean;
}

const SEPARATORS = [',', ';', '\t', '|'];
const HEAD_ROWS = 40;

function dialectsFor(options: CsvOptions): Dialect[] {
  const { quote = '"', comment = '', nullValue = '' } = options;
  const escapes = options.escape === undefined ? [quote, '\\'] : [options.escape || quote];
  const separators = options.sep === undefined ? [...SEPARATORS, ''] : [options.sep];
  return escapes.flatMap((character) =>
    separators.map((separator) => ({
      separator,
      quote,
      escape: character,
      comment,
      nullValue,
      keepsEmptyRows: options.skipEmptyRows === false,
      trimsStart: options.ignoreLeadingWhiteSpace ?? false,
      trimsEnd: options.ignoreTrailingWhiteSpace ?? false,
    })),
  );
}

/** The first rows in the window, whatever their widths. */
function headRows(window: TextWindow, dialect: Dialect, arena: Arena): { rows: Row[]; isBroken: boolean } {
  const splitter = new Splitter({ ...dialect, nullValue: '', keepsEmptyRows: false }, arena);
  const rows: Row[] = [];
  for (let at = window.start; rows.length < HEAD_ROWS; ) {
    const widest = splitter.split(at, window.end, MAX_COLUMNS, 1);
    if (widest.fields > MAX_COLUMNS) throw limitExceeded({ what: 'The number of CSV columns', limit: MAX_COLUMNS });
    const { count, next, reason } = splitter.split(at, window.end, widest.fields, 1);
    if (count === 0) return { rows, isBroken: reason !== 'paused' || (window.isLast && next < window.end) };
    const fields = range(widest.fields);
    rows.push({
      cells: fields.map((field) => splitter.column(field, { trims: true }).textAt(0)?.trim() ?? ''),
      isSpaced: fields.slice(1).every((field) => arena.heap.bytes[splitter.addressOf(0, field)] === 32),
      line: window.lineAt(splitter.addressOf(0, 0)),
      nextLine: window.lineAt(next),
      end: next,
    });
    at = next;
  }
  return { rows, isBroken: false };
}

/** Larger is better, and earlier measures come first. */
function merits({ dialect, rows, isBroken }: Trial, isValue: IsValue): number[] {
  const width = rows[0]?.cells.length ?? 0;
  const share = (test: (row: Row) => boolean): number => rows.filter(test).length / Math.max(rows.length, 1);
  const cells = rows.slice(0, 5).flatMap((row) => row.cells);
  // Rows that split below a first row that does not are a fault to report, unless they are numbers such as 1,5.
  const splitsText = (row: Row): boolean => row.cells.length > 1 && !isValue(row.cells.join(dialect.separator));
  return [
    width > 1 ? 3 : share(splitsText) > 0.5 ? 2 : Number(dialect.separator === ''),
    Number(!isBroken),
    share((row) => row.cells.length === width),
    sumOf(cells, (cell) => Number(isValue(cell))) / Math.max(cells.length, 1),
    width,
  ];
}

function bestTrial(window: TextWindow, { options, isValue }: LayoutHints): Trial {
  const mayHaveTitle = options.skipLines === undefined && options.header !== false;
  const scored = dialectsFor(options).map((dialect) => {
    const { rows, isBroken } = headRows(window, dialect, window.arena);
    const trial = { dialect, isBroken, rows: mayHaveTitle ? findTable(rows, isValue) : rows };
    return { trial, scores: merits(trial, isValue) };
  });
  scored.sort((a, b) => b.scores.map((score, i) => score - a.scores[i]).find((lead) => lead !== 0) ?? 0);
  return scored[0].trial;
}

/** Works out from the start of a file whatever the options leave open. An empty file has no layout. */
export async function findLayout(window: TextWindow, given: LayoutHints): Promise<Layout | undefined> {
  await window.extend();
  const implied = exportOptions(window);
  const hints = { ...given, options: { ...implied, ...given.options } };
  const { options, schema, isValue } = hints;
  await window.skipToLine(1 + (options.skipLines ?? 0));
  let trial = bestTrial(window, hints);
  while (trial.rows.length < 2 && window.end - window.start <= MAX_RECORD_SIZE && (await window.extend())) {
    trial = bestTrial(window, hints);
  }
  const { dialect, rows, isBroken } = trial;
  if (rows.length === 0) {
    if (isBroken || !window.isLast) throw unfinishedRecord(window);
    return undefined;
  }
  const [first] = rows;
  window.checkEncoding(first.end);
  const hasHeader = options.header ?? startsWithHeader(rows, isValue, schema);
  const headerRows = hasHeader ? (options.headerRows ?? 1) : 0;
  if (hasHeader && options.headerRows === undefined) checkSecondRow(window.range.file.path, rows, isValue);
  const padding = hasHeader ? trailingFields(rows) : 0;
  const width = padding > 0 ? (rows[1] ?? first).cells.length : first.cells.length;
  const isSpaced =
    first.cells.length > 1 && first.isSpaced && 2 * rows.filter((row) => row.isSpaced).length > rows.length;
  return {
    dialect: {
      ...dialect,
      nullValue: options.nullValue ?? (implied ? null : ''),
      trimsStart: options.ignoreLeadingWhiteSpace ?? isSpaced,
    },
    names: columnNames(range(width - padding).map((field) => (hasHeader ? (first.cells[field] ?? '') : ''))),
    width,
    hasFooter: options.footer,
    hasHeader,
    firstLine: hasHeader ? rows[Math.min(headerRows, rows.length) - 1].nextLine : first.line,
  };
}
