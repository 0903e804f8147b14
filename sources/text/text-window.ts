import { isUtf8 } from 'node:buffer';
import { type Arena, lazy, Region } from '../../core/connector/index.ts';
import { textValuesKernels } from '../../core/kernels/generated/text-values.ts';
import { type DataFile, isGzip, type OpenFile, openFile } from '../files/data-file.ts';
import type { GzipReader } from '../files/gzip.ts';
import { badEncoding } from './errors.ts';

/** A stretch of a file that starts and ends between records. It is plain data. */
export interface TextRange {
  readonly file: DataFile;
  readonly start: number;
  readonly end: number;
  /** Left out for UTF-8. Files in other encodings are only read whole. */
  readonly encoding?: string | undefined;
}

export const wholeFile = (file: DataFile, encoding: string | undefined): TextRange => ({
  file,
  start: 0,
  end: file.size,
  encoding,
});

/** Small enough to stay in the processor's cache while its columns are parsed. */
const READ_SIZE = 1 << 19;
const LF = 10;
const CR = 13;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const REPLACEMENT = '\ufffd';

/**
 * Slides over a file as UTF-8 in the heap, from the address `start` up to `end`. The last line always gets its line
 * feed, and one more lies at `end` for kernels to stop at.
 */
export class TextWindow {
  start = 0;
  end = 0;
  private linesPassed = 0;
  private readonly linesBefore = lazy(() => this.countLinesBefore());
  private position: number;
  private lineBreak = LF;
  private gzip: GzipReader | undefined;
  private readonly region: Region;
  private readonly file: OpenFile;
  private readonly decoder: InstanceType<typeof TextDecoder> | undefined;

  /** The file stays open as long as the arena. */
  constructor(
    readonly range: TextRange,
    readonly arena: Arena,
    signal?: AbortSignal,
  ) {
    this.position = range.start;
    this.region = new Region(arena);
    this.decoder = range.encoding === undefined ? undefined : new TextDecoder(range.encoding);
    this.file = openFile(range.file, signal);
    arena.onDispose(() => {
      this.gzip?.close();
      this.file.close();
    });
  }

  get isLast(): boolean {
    return this.gzip?.isDone ?? this.position === this.range.end;
  }

  /** The number of the line at `start`. In a range that starts within its file, ask only for an error's sake. */
  get line(): number {
    return 1 + this.linesBefore() + this.linesPassed;
  }

  /** Where `start` is in a UTF-8 file, until the last of it has been read. */
  get offset(): number {
    return this.position - (this.end - this.start);
  }

  /** Reads on, keeping what has not been passed. Addresses change. False if there was no more. */
  async extend(): Promise<boolean> {
    if (this.isLast) return false;
    const { heap } = this.arena;
    const isFirst = this.position === 0;
    const kept = this.end - this.start;
    if (kept > 0) heap.bytes.copyWithin(this.region.address, this.start, this.end);
    const added = await this.append(kept, Math.max(READ_SIZE, kept));
    this.start = this.region.address;
    this.end = this.start + kept + added;
    if (isFirst) this.readOpening();
    if (this.isLast && heap.bytes[this.end - 1] !== LF) heap.bytes[this.end++] = LF;
    heap.bytes[this.end] = LF;
    return true;
  }

  lineAt(address: number): number {
    return this.line + textValuesKernels().countByte(this.start, address, this.lineBreak);
  }

  passTo(address: number): void {
    this.linesPassed += textValuesKernels().countByte(this.start, address, this.lineBreak);
    this.start = address;
  }

  /** Passes the lines before the one numbered `line`, whatever they hold. */
  async skipToLine(line: number): Promise<void> {
    while (this.line < line) {
      const found = this.bytesTo(this.end).indexOf(this.lineBreak);
      if (found >= 0) this.passTo(this.start + found + 1);
      else if (!(await this.extend())) return;
    }
  }

  /** Refuses bytes before `address` that are not text in the file's encoding. */
  checkEncoding(address: number): void {
    const bytes = this.bytesTo(address);
    if (this.decoder ? !bytes.includes(REPLACEMENT) : isUtf8(bytes)) return;
    const text = bytes.toString();
    const before = text.slice(0, text.indexOf(REPLACEMENT)).split(String.fromCharCode(this.lineBreak));
    throw badEncoding({
      path: this.range.file.path,
      line: this.line + before.length - 1,
      column: before[before.length - 1].length + 1,
      encoding: this.range.encoding ?? 'UTF-8',
    });
  }

  private countLinesBefore(): number {
    if (this.range.start === 0) return 0;
    const address = this.arena.allocate(READ_SIZE);
    let count = 0;
    for (let position = 0; position < this.range.start; position += READ_SIZE) {
      const end = address + Math.min(READ_SIZE, this.range.start - position);
      this.file.readNow(this.arena.heap.bytes.subarray(address, end), position);
      count += textValuesKernels().countByte(address, end, LF);
    }
    return count;
  }

  private bytesTo(address: number): Buffer {
    return this.arena.heap.bytes.subarray(this.start, address);
  }

  /** Puts about `wanted` bytes of the file after the `kept` ones, and gives their size as UTF-8. */
  private async append(kept: number, wanted: number): Promise<number> {
    const { heap } = this.arena;
    const makeRoom = (length: number): number => this.region.reserve(kept + length + 2, kept) + kept;
    const size = Math.min(wanted, this.range.end - this.position);
    let bytes: Uint8Array;
    if (isGzip(this.range.file)) {
      this.gzip ??= new (await import('../files/gzip.ts')).GzipReader(this.range.file, this.file);
      bytes = await this.gzip.read(wanted);
    } else {
      const address = this.decoder ? undefined : makeRoom(size);
      bytes = address === undefined ? new Uint8Array(size) : heap.bytes.subarray(address, address + size);
      await this.file.read(bytes, this.position);
    }
    this.position += bytes.length;
    if (this.decoder) bytes = Buffer.from(this.decoder.decode(bytes, { stream: !this.isLast }));
    if (this.decoder || this.gzip) heap.write(makeRoom(bytes.length), bytes);
    return bytes.length;
  }

  private readOpening(): void {
    const bytes = this.bytesTo(this.end);
    if (BYTE_ORDER_MARK.equals(bytes.subarray(0, BYTE_ORDER_MARK.length))) this.start += BYTE_ORDER_MARK.length;
    if (!bytes.includes(LF) && bytes.includes(CR)) this.lineBreak = CR;
  }
}
