import { type Arena, Region } from '../../core/connector/index.ts';
import { MAX_KEYS, tooManyKeys } from './shape.ts';

/** The words of the kernels' `Members` and `Key`. */
const MEMBERS = { keys: 0, spans: 1, stride: 2, slots: 3, unknownStart: 4, unknownEnd: 5 };
const KEY_HEADER_SIZE = 16;

/** The slot of a key whose values are passed over. */
export const UNWANTED = -1;

/** Tells the kernels which keys of some objects to gather, and holds the spans of their values. */
export class Members {
  readonly address: number;
  private readonly words: Uint32Array;
  private readonly spans: Region;
  private keyCount = 0;

  constructor(
    slots: number,
    private readonly arena: Arena,
  ) {
    const { length } = Object.keys(MEMBERS);
    this.address = arena.allocateZeroed(4 * length);
    this.words = new Uint32Array(arena.heap.buffer, this.address, length);
    this.words[MEMBERS.keys] = arena.allocateZeroed(KEY_HEADER_SIZE);
    this.words[MEMBERS.slots] = slots;
    this.spans = new Region(arena);
  }

  reserve(rows: number): void {
    this.words[MEMBERS.stride] = 8 * rows;
    this.words[MEMBERS.spans] = this.spans.reserve(8 * rows * this.words[MEMBERS.slots]);
  }

  spansOf(slot: number): number {
    return this.spans.address + slot * this.words[MEMBERS.stride];
  }

  /** Makes all of a row's values absent. */
  clear(row: number): void {
    for (let slot = 0; slot < this.words[MEMBERS.slots]; slot++)
      this.arena.heap.view.setBigUint64(this.spansOf(slot) + 8 * row, 0n);
  }

  /**
   * If a kernel stopped at a key that it does not know, teaches it that spelling and gives true. So keys may have
   * escapes, and the kernel needs no word of them.
   */
  learnKey(slotOf: (key: string, address: number) => number): boolean {
    const [start, end] = this.words.subarray(MEMBERS.unknownStart);
    if (end === 0) return false;
    if (++this.keyCount > 2 * MAX_KEYS) throw tooManyKeys();
    const { heap } = this.arena;
    const slot = slotOf(JSON.parse(heap.bytes.toString('utf8', start, end)), start);
    const key = this.arena.allocate(KEY_HEADER_SIZE + end - start);
    const head = new Uint32Array(heap.buffer, this.words[MEMBERS.keys], 2);
    new Uint32Array(heap.buffer, key, 4).set([0, head[1], slot, end - start]);
    heap.move(key + KEY_HEADER_SIZE, start, end - start);
    head[1] = key;
    this.words[MEMBERS.unknownEnd] = 0;
    return true;
  }
}
