import { type Heap, threadHeap } from './heap.ts';

/** Counts memory against a limit. `reserve` throws when the limit would be passed. */
export interface MemoryAccount {
  reserve(size: number): void;
  release(size: number): void;
}

const UNCOUNTED: MemoryAccount = { reserve() {}, release() {} };

/** Owns allocations in the thread's heap, counts them, and frees them together. */
export class Arena {
  readonly heap: Heap = threadHeap();
  private readonly sizes = new Map<number, number>();
  private readonly children = new Set<Arena>();
  private readonly cleanups: (() => void)[] = [];

  constructor(private readonly account: MemoryAccount = UNCOUNTED) {
    this.heap.arenaCount++;
    this.onDispose(() => this.heap.arenaCount--);
  }

  /** An arena that can be disposed of early, and otherwise goes with this one. */
  child(): Arena {
    const child = new Arena(this.account);
    this.children.add(child);
    child.onDispose(() => this.children.delete(child));
    return child;
  }

  /** The address of `size` bytes that hold whatever was there before. */
  allocate(size: number): number {
    const address = this.heap.allocate(size);
    try {
      this.account.reserve(size);
    } catch (error) {
      this.heap.release(address);
      throw error;
    }
    this.sizes.set(address, size);
    return address;
  }

  allocateZeroed(size: number): number {
    const address = this.allocate(size);
    this.heap.fill(address, size, 0);
    return address;
  }

  release(address: number): void {
    this.account.release(this.sizes.get(address) as number);
    this.sizes.delete(address);
    this.heap.release(address);
  }

  onDispose(cleanUp: () => void): void {
    this.cleanups.push(cleanUp);
  }

  dispose(): void {
    for (const child of this.children) child.dispose();
    for (const address of this.sizes.keys()) this.release(address);
    for (const cleanUp of this.cleanups.splice(0)) cleanUp();
  }
}

/** A run of bytes in an arena that grows on demand, and may move when it does. */
export class Region {
  address = 0;
  capacity = 0;

  constructor(readonly arena: Arena) {}

  /** Makes room for `size` bytes, of which the first `kept` keep their contents, and gives the address. */
  reserve(size: number, kept = 0): number {
    if (size <= this.capacity && this.address !== 0) return this.address;
    const capacity = Math.max(size, 2 * this.capacity);
    const address = this.arena.allocate(capacity);
    if (kept > 0) this.arena.heap.move(address, this.address, kept);
    this.release();
    this.address = address;
    this.capacity = capacity;
    return address;
  }

  release(): void {
    if (this.address !== 0) this.arena.release(this.address);
    this.address = 0;
    this.capacity = 0;
  }

  reserveZeroed(size: number): number {
    this.arena.heap.fill(this.reserve(size), size, 0);
    return this.address;
  }
}

export function withArena<T>(use: (arena: Arena) => T, account?: MemoryAccount): T {
  const arena = new Arena(account);
  try {
    return use(arena);
  } finally {
    arena.dispose();
  }
}
