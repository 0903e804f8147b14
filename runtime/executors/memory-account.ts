import { defineError } from '../../core/errors.ts';
import type { MemoryAccount } from '../../core/memory/arena.ts';
import { threadHeap } from '../../core/memory/heap.ts';
import { type QuerySettings, sharedCounter } from '../scheduler/task.ts';

const overLimit = defineError(
  'MEMORY_LIMIT_EXCEEDED',
  (p: { limit: number }) =>
    `Running queries need more than the memory limit of ${Math.round(p.limit / 2 ** 20)} MiB. Raise \`memoryLimit\`.`,
);

const kibibytes = (size: number): number => Math.ceil(size / 1024);

/** The kibibytes that this thread has reserved, which are given back for it if it crashes. */
export const reservedByThread = sharedCounter();

/** Counts against the one budget that all the threads and queries of a Quern share. */
export function memoryAccount({ memoryInUse, memoryLimit }: QuerySettings): MemoryAccount {
  // Only the total is rounded, since most allocations are small.
  let held = 0;
  const add = (size: number): number => {
    const change = kibibytes(held + size) - kibibytes(held);
    held += size;
    reservedByThread[0] += change;
    return Atomics.add(memoryInUse, 0, change) + change;
  };
  const release = (size: number): void => void add(-size);
  const reserve = (size: number): void => {
    if (1024 * add(size) <= memoryLimit) return;
    release(size);
    throw overLimit({ limit: memoryLimit });
  };
  return { reserve, release };
}

/** Blocks may take this share of the limit. The rest is for hash tables and buffers. */
const BLOCK_SHARE = 0.5;

export const isMemoryShort = ({ memoryInUse, memoryLimit }: QuerySettings): boolean =>
  1024 * Atomics.load(memoryInUse, 0) > BLOCK_SHARE * memoryLimit;

/** What sorting or hashing adds to a row, in bytes. */
const ROW_OVERHEAD = 32;

export const workingSizeOf = ({ size, count }: { readonly size: number; readonly count: number }): number =>
  size + ROW_OVERHEAD * count;

/** The share of the limit for the spilled rows that all threads have read back. Operators take several times that. */
const PIECES_SHARE = 1 / 32;
const MAX_PIECE_SIZE = 64 << 20;

export const pieceSizeOf = ({ memoryLimit, threads }: QuerySettings): number =>
  Math.min(MAX_PIECE_SIZE, (PIECES_SHARE * memoryLimit) / threads);

/** A buffer that doubles holds its old and its new bytes at once, and so may that of another thread. */
const GROWTH = 3;
const FULL_SHARE = 0.8;

/** Well short of 4 GiB, since a heap has gaps. */
const FULL_HEAP = 2 * 2 ** 30;

/** Whether an operator that holds `size` bytes should put them on disk, since it may find no room to grow. */
export function mustSpill(settings: QuerySettings, size: number, hasSpilled: boolean): boolean {
  if (size < pieceSizeOf(settings)) return false;
  const inUse = 1024 * Atomics.load(settings.memoryInUse, 0);
  return (
    hasSpilled ||
    inUse + GROWTH * size > FULL_SHARE * settings.memoryLimit ||
    threadHeap().used + GROWTH * size > FULL_HEAP
  );
}
