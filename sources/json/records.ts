import { type Arena, defineError } from '../../core/connector/index.ts';
import { jsonRecordsKernels } from '../../core/kernels/generated/json-records.ts';
import { describePlace, excerpt, type Place } from '../text/errors.ts';
import { type TextRange, TextWindow } from '../text/text-window.ts';
import type { Members } from './members.ts';
import { JsonWalker, SyntaxFault } from './syntax.ts';

const malformedJson = defineError(
  'MALFORMED_RECORD_IN_PARSING',
  (p: Place & { expected: string; found: string }) =>
    `${describePlace(p)}: expected ${p.expected}, but found ${p.found}.`,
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

  /** Yields the number of rows in each batch. */
  async *batches(slotOf: (key: string, address: number) => number): AsyncGenerator<number> {
    const { window, members, progress, records, most } = this;
    const { splitRecords } = jsonRecordsKernels();
    while (await window.extend()) {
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
      } while (this.count === most);
      this.checkRest();
    }
  }

  textOf(row: number): string {
    return this.arena.heap.bytes.toString('utf8', this.records[2 * row], this.records[2 * row + 1]);
  }

  /** The text of the batch's record that holds an address. */
  recordAt(address: number): string {
    let row = 0;
    while (row + 1 < this.count && this.records[2 * row + 1] <= address) row++;
    return this.textOf(row);
  }

  placeOf(address: number): Place {
    return { path: this.window.range.file.path, line: this.window.lineAt(address), column: this.columnAt(address) };
  }

  private columnAt(address: number): number {
    const before = this.arena.heap.bytes.subarray(this.window.start, address);
    const lineBreak = before.lastIndexOf(LF);
    return before.length - lineBreak + (lineBreak < 0 ? this.indent : 0);
  }

  /** What the kernel left must be nothing, or the start of a record that goes on past the window. */
  private checkRest(): void {
    const { start, end, isLast } = this.window;
    const nesting = this.progress[1];
    if (start === end && nesting === OUTSIDE_ARRAY) return;
    // A fault in so little will still be there after the next read.
    if (!isLast && end - start < USUAL_LONGEST_RECORD) return;
    const text = this.arena.heap.bytes.toString('utf8', start, end);
    const { index, expected } = faultIn(text, nesting === AFTER_ELEMENT);
    if (!isLast && index + LONGEST_CUT >= text.length) {
      if (end - start <= MAX_RECORD_SIZE) return;
      throw malformedJson({
        ...this.placeOf(start),
        expected: `a record of up to ${MAX_RECORD_SIZE >> 20} MB`,
        found: 'a longer one',
      });
    }
    const address = start + Buffer.byteLength(text.slice(0, index));
    if (/[\0\ufffd]/.test(text[index] ?? '')) this.window.checkEncoding(Math.min(address + 1, end));
    const found = index < text.length ? excerpt(text.slice(index).split('\n', 1)[0] || '\n') : 'the end of the text';
    throw malformedJson({ ...this.placeOf(address), expected, found });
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
