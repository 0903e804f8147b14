import { basename } from 'node:path';
import {
  columnOf,
  type DataType,
  foldName,
  sqlTypeName,
  sumOf,
  type Table,
  Text,
  TimeZone,
  uniqueBy,
  type Value,
} from '../../core/connector/index.ts';
import { emptyFiles } from '../csv/errors.ts';
import { fieldsOf } from '../csv/fields.ts';
import type { FileFormat } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';
import { misfitValue } from '../text/errors.ts';
import { ColumnGuess, candidatesFor, shareEvidence, valueTest } from '../text/guess.ts';
import { parserFor, type Reading } from '../text/reading.ts';
import { checkOptions, type XlsxOptions } from './options.ts';
import { readTable, type Sheet } from './sheet.ts';

interface Part {
  readonly sheet: Sheet;
  readonly positions: readonly number[];
}

/** Numbers and dates that were typed as text are read as they would be in CSV. */
function guessColumn(parts: readonly Part[], column: number, name: string, guess: ColumnGuess): ColumnGuess {
  for (const { sheet, positions } of parts) {
    for (const { line, cells } of sheet.rows) {
      const cell = cells[positions[column]];
      if (!cell || !guess.isOpen) continue;
      if (cell.isTyped) guess.observeTyped(cell.text);
      else guess.observe(cell.text.trim(), () => ({ path: sheet.path, line, column: name }));
    }
  }
  return guess;
}

function valuesOf({ sheet, positions }: Part, column: number, name: string, reading: Reading, zone: TimeZone): Value[] {
  const { type } = reading;
  const [parseText, parseTyped] = [reading, { type, isDeclared: true }].map((way) => parserFor(way, zone));
  return sheet.rows.map(({ line, cells }) => {
    const cell = cells[positions[column]];
    if (!cell) return null;
    const value = type.kind === 'string' ? cell.text : (cell.isTyped ? parseTyped : parseText)(cell.text.trim());
    if (value !== undefined) return value;
    const remedy = 'Change the `schema`, or set `decimalSeparator`, `dateFormat` or `timestampFormat`';
    throw misfitValue({ path: sheet.path, line, column: name, value: cell.text, type: sqlTypeName(type), remedy });
  });
}

export const format: FileFormat = {
  read:
    ({ paths, files: listed, options: given, schema: declared }) =>
    async ({ signal, timeZone }) => {
      const options: XlsxOptions = checkOptions(given);
      const zone = TimeZone.of(timeZone);
      const isValue = valueTest(candidatesFor(undefined, options, zone));
      const sheets: Sheet[] = [];
      for (const file of listed ?? (await listFiles(paths, signal))) {
        signal.throwIfAborted();
        sheets.push(await readTable(file, options, isValue, declared, signal));
      }
      const names =
        declared?.map(({ name }) => name) ??
        uniqueBy(
          sheets.flatMap((sheet) => sheet.names),
          foldName,
        );
      if (names.length === 0) throw emptyFiles({ path: paths.join(', ') });
      const parts = sheets.map((sheet) => ({ sheet, positions: fieldsOf(sheet, names, declared !== undefined) }));

      const typeOf = (i: number): DataType | undefined =>
        declared?.[i].type ?? (options.inferSchema === false ? Text : undefined);
      const guesses = names.map((name, i) =>
        guessColumn(parts, i, name, new ColumnGuess(candidatesFor(typeOf(i), options, zone))),
      );
      shareEvidence(guesses);
      const readings = guesses.map((guess) => guess.conclude());
      const table: Table<Part> = {
        name: paths.map((path) => basename(path)).join(', '),
        schema: names.map((name, i) => ({ name, type: readings[i].type, nullable: true })),
        statistics: { rowCount: sumOf(parts, ({ sheet }) => sheet.rows.length) },
        partitions: () => parts,
        *scan({ partition, columns }) {
          const values = (i: number): Value[] => valuesOf(partition, i, names[i], readings[i], zone);
          yield {
            rowCount: partition.sheet.rows.length,
            column: (i) => columnOf(readings[columns[i]].type, values(columns[i])),
          };
        },
      };
      return table as Table;
    },
};
