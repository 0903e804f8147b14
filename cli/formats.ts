import type { Schema } from '../core/types.ts';
import { escapeControls, objectSpeller, textSpeller } from '../core/values/exact-text.ts';
import type { TimeZone } from '../core/values/time-zone.ts';
import type { Value } from '../core/values/value.ts';
import { formatTable } from '../dataframe/results/show.ts';
import { guardFormula } from '../sources/csv/formulas.ts';
import type { FormatName } from './options.ts';

export interface Style {
  readonly zone: TimeZone;
  readonly allowFormulas: boolean;
  readonly isTerminal: boolean;
}

/** Gives nothing before it has rows or knows that there are none, so a query that fails at once prints nothing. */
type Format = (schema: Schema, batches: AsyncIterable<Value[][]>, style: Style) => AsyncGenerator<string>;

/** A grid needs all its rows to size its columns, so a long result is a series of grids. */
const ROWS_PER_GRID = 1000;

/** Spreadsheets in some locales also split at semicolons and tabs. */
const NEEDS_QUOTES = /^$|[",;\t\r\n]|^\s|\s$/;

export const escapeLines = (text: string): string => `${text.split('\n').map(escapeControls).join('\n')}\n`;

const table: Format = async function* (schema, batches, { zone }) {
  const grid = (rows: Value[][]): string => `${formatTable(schema, rows, zone, 0)}\n`;
  let rows: Value[][] = [];
  for await (const batch of batches) {
    for (const row of batch) {
      if (rows.length === ROWS_PER_GRID) {
        yield grid(rows);
        rows = [];
      }
      rows.push(row);
    }
  }
  // The result of EXPLAIN is one cell with many lines.
  const plan = schema.length === 1 && schema[0].name === 'plan' && rows.length === 1 ? rows[0][0] : undefined;
  yield typeof plan === 'string' && plan.includes('\n') ? escapeLines(plan) : grid(rows);
};

const csv: Format = async function* (schema, batches, { allowFormulas, isTerminal }) {
  const field = (text: string): string => {
    const shown = isTerminal ? escapeControls(text) : text;
    return NEEDS_QUOTES.test(shown) ? `"${shown.replaceAll('"', '""')}"` : shown;
  };
  const textField = (text: string): string => field(allowFormulas ? text : guardFormula(text));
  const cells = schema.map(({ type }) => {
    const [spell, wrap] = [textSpeller(type), type.kind === 'string' || type.kind === 'binary' ? textField : field];
    return (value: Value): string => (value === null ? '' : wrap(spell(value)));
  });
  let header = `${schema.map(({ name }) => textField(name))}\n`;
  for await (const rows of batches) {
    yield header + rows.map((row) => `${row.map((value, i) => cells[i](value))}\n`).join('');
    header = '';
  }
  yield header;
};

const json: Format = async function* (schema, batches) {
  const spell = objectSpeller(schema);
  let count = 0;
  for await (const rows of batches) yield rows.map((row) => `${count++ === 0 ? '[' : ','}\n${spell(row)}`).join('');
  yield count === 0 ? '[]\n' : '\n]\n';
};

const jsonl: Format = async function* (schema, batches) {
  const spell = objectSpeller(schema);
  for await (const rows of batches) yield rows.map((row) => `${spell(row)}\n`).join('');
};

export const FORMATS: Record<FormatName, Format> = { table, csv, json, jsonl };
