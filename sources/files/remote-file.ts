import { storeOf } from '../stores/index.ts';
import type { ByteRange, DataFile, OpenFile } from './data-file.ts';

/** A request costs about as much time as this many bytes, so smaller gaps are fetched too. */
const SMALL_GAP = 256 << 10;
const MOST_PER_REQUEST = 8 << 20;
const PARALLEL_REQUESTS = 8;

interface Fetched extends ByteRange {
  readonly bytes: Uint8Array;
}

function joinNear(ranges: readonly ByteRange[]): ByteRange[] {
  const joined: { start: number; end: number }[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end + SMALL_GAP) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** A file on another machine, of which some ranges are in memory. */
export class RemoteFile implements OpenFile {
  private prefetched: readonly Fetched[] = [];
  /** What the last `read` fetched, which may be more than it gave. */
  private ahead: Fetched | undefined;

  constructor(
    private readonly file: DataFile,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** A reader that goes on where it left off gets twice as much fetched each time. */
  async read(target: Uint8Array, position: number): Promise<void> {
    const last = this.ahead;
    const continues = last !== undefined && last.start <= position && position <= last.end;
    const known = continues ? last.bytes.subarray(position - last.start).subarray(0, target.length) : new Uint8Array();
    target.set(known);
    const missing = target.length - known.length;
    if (missing === 0) return;
    const start = position + known.length;
    const guess = continues ? Math.min(2 * last.bytes.length, MOST_PER_REQUEST, this.file.size - start) : 0;
    const [fetched] = await this.fetch([{ start, end: start + Math.max(missing, guess) }]);
    this.ahead = fetched;
    target.set(fetched.bytes.subarray(0, missing), known.length);
  }

  async prefetch(ranges: readonly ByteRange[]): Promise<void> {
    this.prefetched = await this.fetch(joinNear(ranges));
  }

  readNow(target: Uint8Array, position: number): void {
    const held = this.prefetched.find(({ start, end }) => start <= position && position + target.length <= end);
    if (!held) throw new Error(`byte ${position} lies outside the part of the file that should hold it`);
    target.set(held.bytes.subarray(position - held.start, position - held.start + target.length));
  }

  close(): void {
    this.prefetched = [];
    this.ahead = undefined;
  }

  private async fetch(ranges: readonly ByteRange[]): Promise<Fetched[]> {
    const [store, { default: pMap }] = await Promise.all([storeOf(this.file.path), import('p-map')]);
    const fetched = ranges.map((range) => ({ ...range, bytes: new Uint8Array(range.end - range.start) }));
    const requests: { target: Uint8Array; position: number }[] = [];
    for (const { start, bytes } of fetched) {
      for (let at = 0; at < bytes.length; at += MOST_PER_REQUEST) {
        requests.push({ target: bytes.subarray(at, at + MOST_PER_REQUEST), position: start + at });
      }
    }
    await pMap(requests, ({ target, position }) => store.read(this.file, target, position, this.signal), {
      concurrency: PARALLEL_REQUESTS,
    });
    return fetched;
  }
}
