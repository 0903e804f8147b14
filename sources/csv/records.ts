import { type Arena, clamp } from '../../core/connector/index.ts';
import type { Spans } from '../text/column-parser.ts';
import type { Place } from '../text/errors.ts';
import { type TextRange, TextWindow } from '../text/text-window.ts';
import { malformedRecord } from './errors.ts';
import type { Layout } from './layout.ts';
import { type Split, Splitter } from './splitter.ts';

/** Some records of a file, valid until the next are asked for. */
export interface Records {
  readonly count: number;
  column(field: number, options: { trims: boolean }): Spans;
  placeOf(row: number, field: number): Place;
}

export const MAX_RECORD_SIZE = 64 << 20;
const MAX_FIELDS_IN_BATCH = 1 << 18;

function faultOf({ reason, fields }: Split, width: number): { column: number; fault: string; remedy: string } {
  if (reason === 'textAfterQuote') {
    return {
      column: fields,
      fault: 'there is text after the closing quote',
      remedy: "Double the quotes inside a field, or set `escape`, or set `quote` to ''",
    };
  }
  return {
    column: Math.min(fields, width) + 1,
    fault: `the table has ${width} fields, but this row has ${fields > width ? 'more' : fields}`,
    remedy: 'Mend the row, or set `sep`, `quote`, `comment` or `skipLines`',
  };
}

/** The data records in a range of a file, up to `batchSize` at a time. */
export async function* readRecords(
  range: TextRange,
  { dialect, names, firstLine }: Layout,
  batchSize: number,
  arena: Arena,
  signal: AbortSignal,
): AsyncGenerator<Records> {
  const window = new TextWindow(range, arena, signal);
  const splitter = new Splitter(dialect, arena);
  const { path } = range.file;
  const most = clamp(Math.floor(MAX_FIELDS_IN_BATCH / names.length), 1, batchSize);
  const placeOf = (row: number, field: number): Place => ({
    path,
    line: window.lineAt(splitter.addressOf(row, field)),
    column: names[field],
  });

  await window.skipToLine(firstLine);
  for (;;) {
    const split = splitter.split(window.start, window.end, names.length, most);
    window.checkEncoding(split.next);
    if (split.count > 0) yield { count: split.count, column: splitter.column.bind(splitter), placeOf };
    window.passTo(split.next);
    if (split.reason !== 'paused') throw malformedRecord({ path, line: window.line, ...faultOf(split, names.length) });
    if (split.count === most) continue;
    if (window.end - window.start > MAX_RECORD_SIZE || !(await window.extend())) break;
  }
  if (window.start < window.end) throw unfinishedRecord(window);
}

export const unfinishedRecord = (window: TextWindow, line = window.line): Error =>
  malformedRecord({
    path: window.range.file.path,
    line,
    column: 1,
    fault: `a quote in this row is never closed${window.isLast ? '' : `, or the row is over ${MAX_RECORD_SIZE >> 20} MB`}`,
    remedy: "Close it, or set `escape`, or set `quote` to ''",
  });
