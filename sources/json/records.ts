import { type Arena, defineError } from '../../core/connector/index.ts';
import { jsonRecordsKernels } from '../../core/kernels/generated/json-records.ts';
import type { Reject } from '../text/bad-rows.ts';
import { describePlace, excerpt, type Place } from '../text/errors.ts';
import { type TextRange, TextWindow } from '../text/text-window.ts';
import type { Members } from './members.ts';
import { JsonWalker, SyntaxFault } from './syntax.ts';

type Fault = Place & { expected: string; found: string };

const malformedJson = defineError(
  'MALFORMED_RECORD_IN_PARSING',
  (p: Fault) => `${describePlace(p)}: expected ${p.expected}, but found ${p.found}.`,
);

const MAX_RECORD_SIZE = 256 << 20;
/** A fault this near the window's end may be a token cut in two, such as `\u00e` or `fals`. */
const LONGEST_CUT = 8;
const USUAL_LONGEST_RECORD = 1 << 16;
const LF = 10;
/** The kernels' `Progress.nesting`. */
const OUTSIDE_ARRAY = 0;
const AFTER_ELEMENT = 2;

/** Reads the objects in a range of a file, a batch at a time, and leaves the spans of their values in `members`. */
export class RecordReader {
  private readonly window: TextWindow;
  private readonly progress: Uint32Array;
  private readonly records: Uint32Array;
  private count = 0;
  /** How many bytes of its line come before the window's start. */
  private indent = 0;

  constructor(
    range: TextRange,
    private readonly members: Members,
    private readonly most: number,
    private readonly arena: Arena,
    signal: AbortSignal,
  ) {
    const words = (length: number): Uint32Array => {
      const address = arena.allocateZeroed(4 * length);
      return new Uint32Array(arena.heap.buffer, address, length);
    };
    this.window = new TextWindow(range, arena, signal);
    this.progress = words(2);
    this.records = words(2 * most);
    members.reserve(most);
  }

  /** Yields the number of rows in each batch. Outside an array, `reject` takes malformed text in place of an error. */
  async *batches(slotOf: (key: string, address: number) => number, reject?: Reject): AsyncGenerator<number> {
    const { window, members, progress, records, most } = this;
    const { splitRecords } = jsonRecordsKernels();
    let isArray: boolean | undefined;
    while (await window.extend()) {
      isArray ??= /^\s*\[/.test(
        this.arena.heap.bytes.toString('latin1', window.start, Math.min(window.end, window.start + 256)),
      );
      do {
        progress[0] = window.start;
        this.count = 0;
        do
          this.count = splitRecords(
            members.address,
            progress.byteOffset,
            window.end,
            this.count,
            most,
            records.byteOffset,
          );
        while (members.learnKey(slotOf));
        window.checkEncoding(progress[0]);
        if (this.count > 0) yield this.count;
        this.indent = this.columnAt(progress[0]) - 1;
        window.passTo(progress[0]);
      } while (this.count === most || this.passesFault(isArray ? undefined : reject));
    }
  }

  textOf(row: number): string {
    return this.arena.heap.bytes.toString('utf8', this.records[2 * row], this.records[2 * row + 1]);
  }

  /** The row of the batch that holds an address. */
  rowAt(address: number): number {
    let row = 0;
    while (row + 1 < this.count && this.records[2 * row + 1] <= address) row++;
    return row;
  }

  placeOf(address: number): Place {
    return { path: this.window.range.file.path, line: this.window.lineAt(address), column: this.columnAt(address) };
  }

  private columnAt(address: number): number {
    const before = this.arena.heap.bytes.subarray(this.window.start, address);
    const lineBreak = before.lastIndexOf(LF);
    return before.length - lineBreak + (lineBreak < 0 ? this.indent : 0);
  }

  /** Whether malformed text was set aside, so that there is more to read in the window. */
  private passesFault(reject: Reject | undefined): boolean {
    const fault = this.faultInRest();
    if (!fault) return false;
    const { start, end, isLast } = this.window;
    if (!reject || end - start > MAX_RECORD_SIZE) throw malformedJson(fault);
    const rest = this.arena.heap.bytes.subarray(start, end);
    const size = sizeOfBadRecord(rest);
    if (size === rest.length && !isLast) return false;
    const text = rest.toString('utf8', 0, size).trimEnd();
    reject({ ...this.placeOf(start), fault: `expected ${fault.expected}, but found ${fault.found}`, text });
    this.window.passTo(start + size);
    [this.indent, this.progress[1]] = [0, OUTSIDE_ARRAY];
    return true;
  }

  /** What the kernel left must be nothing, or the start of a record that goes on past the window. */
  private faultInRest(): Fault | undefined {
    const { start, end, isLast } = this.window;
    const nesting = this.progress[1];
    if (start === end && nesting === OUTSIDE_ARRAY) return undefined;
    // A fault in so little will still be there after the next read.
    if (!isLast && end - start < USUAL_LONGEST_RECORD) return undefined;
    const { text, index, expected } = firstFault(this.arena.heap.bytes.subarray(start, end), nesting === AFTER_ELEMENT);
    if (!isLast && index + LONGEST_CUT >= text.length) {
      if (end - start <= MAX_RECORD_SIZE) return undefined;
      return {
        ...this.placeOf(start),
        expected: `a record of up to ${MAX_RECORD_SIZE >> 20} MB`,
        found: 'a longer one',
      };
    }
    const address = start + Buffer.byteLength(text.slice(0, index));
    if (/[\0\ufffd]/.test(text[index] ?? '')) this.window.checkEncoding(Math.min(address + 1, end));
    const found = index < text.length ? excerpt(text.slice(index).split('\n', 1)[0] || '\n') : 'the end of the text';
    return { ...this.placeOf(address), expected, found };
  }
}

/** It ends before the next line that is neither indented nor a closing bracket. */
function sizeOfBadRecord(rest: Buffer): number {
  let size = 0;
  do size = rest.indexOf(LF, size) + 1 || rest.length;
  while (size < rest.length && /[\s\]}]/.test(String.fromCharCode(rest[size])));
  return size;
}

/** Decodes little more than lies before the fault, since a file may have many. */
function firstFault(bytes: Buffer, followsElement: boolean): { text: string; index: number; expected: string } {
  for (let size = 1024; ; size *= 8) {
    const text = bytes.toString('utf8', 0, size);
    const { index, expected } = faultIn(text, followsElement);
    if (size >= bytes.length || index < text.length / 2) return { text, index, expected };
  }
}

function faultIn(text: string, followsElement: boolean): SyntaxFault {
  const walker = new JsonWalker(text);
  try {
    if (followsElement) walker.expect(',', "',' or ']'");
    walker.record();
  } catch (error) {
    if (error instanceof SyntaxFault) return error;
    throw error;
  }
  return new SyntaxFault(0, 'a record');
}
