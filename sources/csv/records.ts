import { type Arena, clamp, type DataType, range, storageOf } from '../../core/connector/index.ts';
import type { Reject } from '../text/bad-rows.ts';
import type { Spans } from '../text/column-parser.ts';
import type { Place } from '../text/errors.ts';
import { type TextRange, TextWindow } from '../text/text-window.ts';
import { malformedRecord } from './errors.ts';
import type { Layout } from './layout.ts';
import { looksLikeTotals, unclearTotals } from './margins.ts';
import { MAX_COLUMNS, type Split, Splitter } from './splitter.ts';

/** Some records of a file, valid until the next are asked for. */
export interface Records {
  readonly count: number;
  column(field: number, options: { trims: boolean }): Spans;
  placeOf(row: number, field: number): Place;
  textOf(row: number): string;
}

interface Fault {
  readonly column: string | number;
  readonly fault: string;
  readonly remedy: string;
}

export const MAX_RECORD_SIZE = 64 << 20;
const MAX_FIELDS_IN_BATCH = 1 << 18;
const LF = 10;
const SET_ASIDE = "To set bad rows aside, set `mode` to 'DROPMALFORMED'";
const STRAY_VALUE = { fault: 'this value is in a column with no name', remedy: `Name it in the header. ${SET_ASIDE}` };

export const spansOf = (records: Records, field: number, type: DataType): Spans =>
  records.column(field, { trims: storageOf(type) !== 'bytes' });

function faultOf({ reason, fields }: Split, width: number): Fault {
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
    remedy: `Mend the row, or set \`sep\`, \`quote\`, \`comment\` or \`skipLines\`. ${SET_ASIDE}`,
  };
}

function openQuote({ range: { end, file }, isLast }: TextWindow): Fault {
  const fault = `a quote in this row is never closed${isLast ? '' : `, or the row is over ${MAX_RECORD_SIZE >> 20} MB`}`;
  const isCut = end < file.size;
  const remedy = isCut
    ? 'If it opens a very long text, set `multiLine`'
    : "Close it, or set `escape`, or set `quote` to ''";
  return { column: 1, fault, remedy };
}

export const unfinishedRecord = (window: TextWindow): Error =>
  malformedRecord({ path: window.range.file.path, line: window.line, ...openQuote(window) });

/** Reads the data records in a range of a file. A bad one goes to `reject`, or else is an error. */
class RecordReader {
  private readonly splitter: Splitter;
  /** For looking ahead, which would spoil the other's records. */
  private readonly scout: Splitter;

  constructor(
    private readonly window: TextWindow,
    private readonly layout: Layout,
    private readonly reject: Reject | undefined,
  ) {
    [this.splitter, this.scout] = [0, 1].map(() => new Splitter(layout.dialect, window.arena));
  }

  async *batches(batchSize: number): AsyncGenerator<Records> {
    const { window, splitter } = this;
    const { width, firstLine } = this.layout;
    const most = clamp(Math.floor(MAX_FIELDS_IN_BATCH / width), 1, batchSize);
    if (window.range.start === 0) await window.skipToLine(firstLine);
    for (;;) {
      const split = splitter.split(window.start, window.end, width, most);
      window.checkEncoding(split.next);
      const stray = this.firstStrayRow(split.count);
      const { count, next } =
        stray < 0 ? this.withoutFooter(split) : { count: stray, next: splitter.addressOf(stray, 0) };
      if (count > 0) yield this.records(count);
      window.passTo(next);
      if (stray >= 0) {
        this.setAside({ ...STRAY_VALUE, column: this.layout.names.length + 1 });
      } else if (split.reason !== 'paused') {
        // The line of a row that is set aside must be whole.
        const isCut = this.reject && window.arena.heap.bytes.indexOf(LF, window.start) >= window.end;
        if (!(isCut && (await window.extend()))) this.setAside(faultOf(split, width));
      } else if (count < most && (window.end - window.start > MAX_RECORD_SIZE || !(await window.extend()))) {
        if (window.start === window.end) return;
        if (split.count === 0) this.setAside(openQuote(window));
      }
    }
  }

  private records(count: number): Records {
    const { window, splitter } = this;
    const { names, width } = this.layout;
    const { path } = window.range.file;
    return {
      count,
      column: (field, { trims }) => splitter.column(field, { trims, count }),
      placeOf: (row, field) => ({ path, line: window.lineAt(splitter.addressOf(row, field)), column: names[field] }),
      textOf: (row) => this.textBetween(splitter.addressOf(row, 0), splitter.addressOf(row, width) - 1),
    };
  }

  /** The first row with a value in a field that has no name, or -1. */
  private firstStrayRow(count: number): number {
    const { names, width } = this.layout;
    let first = count;
    for (let field = names.length; field < width; field++) {
      const { valid } = this.splitter.column(field, { trims: true });
      const row = this.window.arena.heap.bytes.subarray(valid, valid + first).indexOf(1);
      if (row >= 0) first = row;
    }
    return first < count ? first : -1;
  }

  /** Holds back the last record of a split for as long as it may be the file's last, and then judges it. */
  private withoutFooter(split: Split): Pick<Split, 'count' | 'next'> {
    const { window, splitter } = this;
    const { width, hasFooter } = this.layout;
    const { file, end } = window.range;
    if (hasFooter === false || split.count === 0 || end < file.size) return split;
    const following = this.scout.split(split.next, window.end, width, 1);
    if (following.count > 0 || following.reason !== 'paused') return split;
    const [count, start] = [split.count - 1, splitter.addressOf(split.count - 1, 0)];
    if (!window.isLast) return { count, next: start };
    if (following.next < window.end) return split;
    if (hasFooter) return { count, next: split.next };
    this.scout.split(start, window.end, width, 1);
    const cells = range(width).map((field) => this.scout.column(field, { trims: true }).textAt(0) ?? '');
    if (looksLikeTotals(cells))
      throw unclearTotals(file.path, window.lineAt(start), this.textBetween(start, split.next));
    return split;
  }

  /** Passes the record at the window's start or, if its quotes are at fault, its first line. */
  private setAside({ remedy, ...fault }: Fault): void {
    const { window, scout } = this;
    const { start, end, line } = window;
    const { path } = window.range.file;
    if (!this.reject) throw malformedRecord({ path, line, ...fault, remedy });
    const whole = scout.split(start, end, scout.split(start, end, MAX_COLUMNS, 1).fields, 1);
    const next = whole.count > 0 ? whole.next : Math.min(window.arena.heap.bytes.indexOf(LF, start) + 1, end);
    window.checkEncoding(next);
    this.reject({ path, line, ...fault, text: this.textBetween(start, next) });
    window.passTo(next);
  }

  private textBetween(start: number, end: number): string {
    return this.window.arena.heap.bytes.toString('utf8', start, end).trimEnd();
  }
}

export const readRecords = (
  part: TextRange,
  layout: Layout,
  batchSize: number,
  arena: Arena,
  signal: AbortSignal,
  reject?: Reject,
): AsyncGenerator<Records> => new RecordReader(new TextWindow(part, arena, signal), layout, reject).batches(batchSize);
