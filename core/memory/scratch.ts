import { clamp, sumOf } from '../collections.ts';
import type { Arena } from './arena.ts';

/** Where the next free byte and the end of the current page are kept, from a scratch's `handle`. */
export const CURSOR_OFFSET = 0;
export const LIMIT_OFFSET = 4;

const FIRST_PAGE_SIZE = 1024;
const LARGEST_PAGE_SIZE = 4 << 20;

/** A bump allocator for byte strings, which generated code and JavaScript share. What it gives out never moves. */
export class Scratch {
  private static readonly byHandle = new Map<number, Scratch>();
  /** The address of the allocator's state, by which generated code knows it. */
  readonly handle: number;
  private readonly pages: { address: number; size: number }[] = [];

  constructor(private readonly arena: Arena) {
    this.handle = arena.allocate(8);
    Scratch.byHandle.set(this.handle, this);
    arena.onDispose(() => Scratch.byHandle.delete(this.handle));
    this.point(0, 0);
  }

  static of(handle: number): Scratch {
    return Scratch.byHandle.get(handle >>> 0) as Scratch;
  }

  /** The bytes that its pages take, but for what is left of the last. */
  get size(): number {
    const { view } = this.arena.heap;
    const left = view.getUint32(this.handle + LIMIT_OFFSET, true) - view.getUint32(this.handle + CURSOR_OFFSET, true);
    return sumOf(this.pages, (page) => page.size) - left;
  }

  allocate(size: number): number {
    const { view } = this.arena.heap;
    const cursor = view.getUint32(this.handle + CURSOR_OFFSET, true);
    if (cursor + size < view.getUint32(this.handle + LIMIT_OFFSET, true)) {
      view.setUint32(this.handle + CURSOR_OFFSET, cursor + size, true);
      return cursor;
    }
    const last = this.pages.at(-1)?.size ?? 0;
    const pageSize = Math.max(size, last, clamp(2 * last, FIRST_PAGE_SIZE, LARGEST_PAGE_SIZE));
    const address = this.arena.allocate(pageSize);
    this.pages.push({ address, size: pageSize });
    this.point(address + size, address + pageSize);
    return address;
  }

  /** Takes back the part of the last allocation from `end` on. */
  endAt(end: number): void {
    this.arena.heap.view.setUint32(this.handle + CURSOR_OFFSET, end, true);
  }

  /** Copies bytes in, and gives their address. */
  store(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length);
    this.arena.heap.write(address, bytes);
    return address;
  }

  /** Takes back everything that was given out, keeping the largest page. */
  reset(): void {
    const last = this.pages.at(-1);
    if (!last) return;
    for (const page of this.pages.splice(0, this.pages.length - 1)) this.arena.release(page.address);
    this.point(last.address, last.address + last.size);
  }

  private point(cursor: number, limit: number): void {
    this.arena.heap.view.setUint32(this.handle + CURSOR_OFFSET, cursor, true);
    this.arena.heap.view.setUint32(this.handle + LIMIT_OFFSET, limit, true);
  }
}
