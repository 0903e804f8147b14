/** The script format of https://www.sqlite.org/sqllogictest/doc/trunk/about.wiki. */
import { createHash } from 'node:crypto';
import { isNumeric, type Schema } from '../../core/types.ts';
import { formatValue } from '../../core/values/text.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import { compareValues, type Value } from '../../core/values/value.ts';
import type { TestRecord } from './records.ts';

export interface ScriptQuery {
  readonly sql: string;
  /** A letter for each column: `I`, `R` or `T`. */
  readonly letters: string;
  readonly sort: string;
  /** A value a line, or one line with their count and hash. */
  readonly values: readonly string[];
}

const HASHED = /^\d+ values hashing to /;

export function parseScript(text: string): TestRecord[] {
  const records: TestRecord[] = [];
  for (const paragraph of text.split(/(?:\r?\n){2,}/)) {
    const lines = paragraph.split(/\r?\n/).filter((line) => line !== '');
    const start = lines.findIndex((line) => !/^(#|skipif |onlyif |hash-threshold )/.test(line));
    if (start < 0 || lines.slice(0, start).some((line) => line.startsWith('onlyif '))) continue;
    const [command, argument, sort = 'nosort'] = lines[start].split(' ');
    if (command === 'halt') break;
    const divider = lines.includes('----') ? lines.indexOf('----') : lines.length;
    const sql = lines.slice(start + 1, divider).join('\n');
    if (command === 'query') records.push({ sql, letters: argument, sort, values: lines.slice(divider + 1) });
    else if (command !== 'statement') throw new Error(`'${command}' is not a sqllogictest command`);
    else records.push(argument === 'ok' ? { sql, setup: true } : { sql, error: 'UNCLASSIFIED' });
  }
  return records;
}

/** A result in the form in which `query` states its own. */
export function scriptValues(query: ScriptQuery, schema: Schema, rows: Value[][], zone: TimeZone): string[] {
  const render = (value: Value, column: number): string => {
    if (value === null) return 'NULL';
    const { type } = schema[column];
    const text = formatValue(value, type, zone);
    const letter = query.letters[column];
    if (letter === 'T' || !(isNumeric(type) || type.kind === 'boolean')) return text || '(empty)';
    const number = Number(type.kind === 'boolean' ? value : text);
    if (letter === 'R') return number.toFixed(3);
    return typeof value === 'bigint' ? String(BigInt(text.split('.')[0])) : String(Math.trunc(number));
  };
  const rendered = rows.map((row) => row.map(render));
  const values = (query.sort === 'rowsort' ? rendered.sort(compareValues) : rendered).flat();
  if (query.sort === 'valuesort') values.sort(compareValues);
  if (!HASHED.test(query.values[0] ?? '')) return values;
  const hash = createHash('md5').update(values.map((value) => `${value}\n`).join(''));
  return [`${values.length} values hashing to ${hash.digest('hex')}`];
}
