import { messageOf, QuernError } from '../../core/errors.ts';
import { type Schema, typeName } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { Value } from '../../core/values/value.ts';
import type { ResultRecord, TestRecord } from './records.ts';
import { render } from './render.ts';
import { scriptValues } from './sqllogictest.ts';

export interface Failure {
  readonly reason: string;
  readonly detail?: string | undefined;
  /** The statement failed as it should, but with another class of error. */
  readonly wrongClass?: boolean;
}

const NAMELESS_ERROR = /^(UNCLASSIFIED$|_LEGACY_ERROR_TEMP_)/;
const STATISTICAL_AGGREGATE = /\b(var_\w+|variance|std|stddev\w*|corr|covar_\w+|regr_\w+|skewness|kurtosis)\s*\(/i;
const TOLERANCE = 1e-8;
const LINES_SHOWN = 10;

const mainClass = (code: string): string => code.split('.')[0];

/** A fault in the engine never counts as the error that a record asks for. */
export function judgeError(record: TestRecord, error: unknown): Failure | undefined {
  if (!(error instanceof QuernError) || error.code === 'INTERNAL_ERROR') {
    const fault = error instanceof QuernError ? (error.cause ?? error) : error;
    return { reason: `crashed: ${messageOf(error)}`, detail: fault instanceof Error ? fault.stack : undefined };
  }
  if (!('error' in record)) return { reason: error.message };
  if (NAMELESS_ERROR.test(record.error) || mainClass(record.error) === mainClass(error.code)) return undefined;
  return { reason: `expected ${record.error}, got ${error.message}`, wrongClass: true };
}

export function judgeResult(record: TestRecord, schema: Schema, rows: Value[][], zone: TimeZone): Failure | undefined {
  if ('setup' in record) return undefined;
  if ('error' in record) return { reason: `expected ${record.error}, got a result` };
  if ('letters' in record) {
    const width = record.letters.length;
    if (schema.length !== width) return { reason: `expected ${width} columns, got ${schema.length}` };
    return compareLines(record.values, scriptValues(record, schema, rows, zone), Object.is);
  }
  const expected = columnTypes(record.schema).join(', ');
  const actual = schema.map(({ type }) => typeName(type)).join(', ');
  if (expected !== actual) return { reason: `expected types (${expected}), got (${actual})` };
  const rendered = rows.map((row) => row.map((value, i) => render(value, schema[i].type, zone)).join('\t'));
  return compareLines(linesOf(record.rows, record), linesOf(rendered, record), lineMatcher(record, schema));
}

/** The types in `struct<name:type,…>`. Names are unquoted SQL, so a type is known by its spelling and what follows it. */
export function columnTypes(schema: string): string[] {
  const typeStart =
    /:(?:(?:array|map|struct)<|(?:void|boolean|(?:tiny|small|big)?int|float|double|string|binary|date|variant|timestamp(?:_ntz)?|interval[a-z ]*|(?:decimal|char|varchar|time)\([\d,]+\))(?=,|>$))/g;
  const types: string[] = [];
  for (let match = typeStart.exec(schema); match; match = typeStart.exec(schema)) {
    let end = typeStart.lastIndex;
    for (let depth = match[0].endsWith('<') ? 1 : 0; depth > 0 && end < schema.length; end++) {
      depth += Number(schema[end] === '<') - Number(schema[end] === '>');
    }
    types.push(schema.slice(match.index + 1, end));
    typeStart.lastIndex = end;
  }
  return types;
}

function linesOf(rows: readonly string[], { ordered }: ResultRecord): string[] {
  const lines = rows.join('\n').split('\n');
  return (ordered ? lines : lines.sort()).join('\n').trimEnd().split('\n');
}

type LineMatcher = (expected: string, actual: string) => boolean;

/** Doubles may differ in their last digits only where the order of summation decides those. */
function lineMatcher({ name, sql }: ResultRecord, schema: Schema): LineMatcher {
  if (name === undefined && !STATISTICAL_AGGREGATE.test(sql)) return Object.is;
  const isClose = (a: number, b: number): boolean => Number.isFinite(a) && Math.abs(a - b) <= TOLERANCE * Math.abs(a);
  return (expected, actual) => {
    const [wanted, got] = [expected.split('\t'), actual.split('\t')];
    const matches = (cell: string, i: number): boolean =>
      cell === got[i] || (schema[i]?.type.kind === 'double' && isClose(Number(cell), Number(got[i])));
    return wanted.length === got.length && wanted.every(matches);
  };
}

function compareLines(expected: readonly string[], actual: string[], matches: LineMatcher): Failure | undefined {
  let at = 0;
  while (at < expected.length && at < actual.length && matches(expected[at], actual[at])) at++;
  if (at === expected.length && at === actual.length) return undefined;
  const quote = (lines: readonly string[]): string => (at < lines.length ? JSON.stringify(lines[at]) : 'no more');
  const excerpt = (title: string, lines: readonly string[]): string =>
    [`${title}, from line ${at + 1} of ${lines.length}:`, ...lines.slice(at, at + LINES_SHOWN)].join('\n  ');
  return {
    reason: `wrong rows: expected ${quote(expected)}, got ${quote(actual)}`,
    detail: `${excerpt('expected', expected)}\n${excerpt('got', actual)}`,
  };
}
