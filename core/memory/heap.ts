import { alignUp, lazy } from '../collections.ts';
import { defineError } from '../errors.ts';
import type { ByteViews } from '../values/encoding.ts';
import { copyBytes } from './copy.ts';
import { noteGarbage, whenIdle } from './reclaim.ts';

const PAGE_SIZE = 65_536;
/** One page short of 4 GiB, so that every address and length fits 32 bits. */
export const MAX_PAGES = 65_535;
const INITIAL_PAGES = 64;
const ALIGNMENT = 64;

/** Kernels read and write whole words and SIMD registers, so each allocation ends in this many spare bytes. */
export const PADDING = 64;

const heapExhausted = defineError(
  'MEMORY_LIMIT_EXCEEDED',
  () => "One thread's working set is over 4 GiB. Filter or aggregate earlier, or select fewer columns.",
);

interface FreeRange {
  start: number;
  end: number;
}

/**
 * A thread's WebAssembly memory, with a first-fit allocator that keeps reusing the same, cache-warm, low addresses.
 * The memory is declared shared only so that growing it does not detach views; no other thread sees it.
 */
export class Heap implements ByteViews {
  readonly memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MAX_PAGES, shared: true });
  bytes: Buffer = Buffer.from(this.memory.buffer);
  view: DataView = new DataView(this.memory.buffer);
  /** The bytes that are allocated. */
  used = 0;
  /** The arenas that have not been disposed of. */
  arenaCount = 0;
  private readonly buffers = new WeakSet<ArrayBufferLike>([this.memory.buffer]);
  /** In address order. Address 0 is never given out, and stands for "none". */
  private readonly free: FreeRange[] = [{ start: ALIGNMENT, end: MAX_PAGES * PAGE_SIZE }];
  private readonly sizes = new Map<number, number>();

  get buffer(): ArrayBufferLike {
    return this.bytes.buffer;
  }

  /** The bytes are not cleared. */
  allocate(size: number): number {
    const padded = alignUp(size + PADDING, ALIGNMENT);
    const index = this.free.findIndex(({ start, end }) => end - start >= padded);
    if (index < 0) throw heapExhausted({});
    const range = this.free[index];
    const address = range.start;
    if (address + padded > this.bytes.length) this.growTo(address + padded);
    range.start += padded;
    if (range.start === range.end) this.free.splice(index, 1);
    this.sizes.set(address, padded);
    this.used += padded;
    return address;
  }

  release(address: number): void {
    const end = address + (this.sizes.get(address) as number);
    this.sizes.delete(address);
    this.used -= end - address;
    const following = this.free.findIndex((range) => range.start >= end);
    const index = following < 0 ? this.free.length : following;
    const [before, after] = [this.free[index - 1], this.free[index]];
    const joinsAfter = after?.start === end;
    if (before?.end === address) {
      before.end = joinsAfter ? after.end : end;
      if (joinsAfter) this.free.splice(index, 1);
    } else if (joinsAfter) {
      after.start = address;
    } else {
      this.free.splice(index, 0, { start: address, end });
    }
  }

  /** Whether `view` looks into this memory, so that its `byteOffset` is an address. */
  holds(view: ArrayBufferView): boolean {
    return this.buffers.has(view.buffer);
  }

  write(address: number, source: Uint8Array): void {
    copyBytes(this.bytes, address, source);
  }

  fill(address: number, size: number, byte: number): void {
    if (size > 0) this.bytes.fill(FILLERS.get(byte) ?? byte, address, address + size);
  }

  move(to: number, from: number, size: number): void {
    this.write(to, new Uint8Array(this.buffer, from, size));
  }

  private growTo(size: number): void {
    const pages = this.bytes.length / PAGE_SIZE;
    this.memory.grow(Math.min(Math.max(Math.ceil(size / PAGE_SIZE), 2 * pages), MAX_PAGES) - pages);
    this.buffers.add(this.memory.buffer);
    this.bytes = Buffer.from(this.memory.buffer);
    this.view = new DataView(this.memory.buffer);
  }
}

/** Filling shared memory with a number goes byte by byte; filling it with a pattern is a `memcpy`. */
const FILLERS = new Map([0, 1, 0xff].map((byte) => [byte, Buffer.alloc(4096, byte)]));

/** A smaller heap is worth less than the code that was compiled for it. */
const MAX_IDLE_SIZE = 64 << 20;

const bound: (() => void)[] = [];

/** Like `lazy`, for whatever holds an address or compiled code: it is made anew when the heap has been replaced. */
export function perHeap<T>(create: () => T): () => T {
  let get = lazy(create);
  bound.push(() => {
    get = lazy(create);
  });
  return () => get();
}

export const threadHeap = perHeap(() => new Heap());

/** A WebAssembly memory never shrinks, so a large one that no arena is using is dropped. */
export function dropLargeHeap(): void {
  const { arenaCount, bytes } = threadHeap();
  if (arenaCount > 0 || bytes.length <= MAX_IDLE_SIZE) return;
  for (const forget of bound) forget();
  noteGarbage(bytes.length);
}

whenIdle(dropLargeHeap);
