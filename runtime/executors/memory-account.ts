import { defineError } from '../../core/errors.ts';
import type { MemoryAccount } from '../../core/memory/arena.ts';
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
  const release = (size: number): void => {
    reservedByThread[0] -= kibibytes(size);
    Atomics.sub(memoryInUse, 0, kibibytes(size));
  };
  const reserve = (size: number): void => {
    reservedByThread[0] += kibibytes(size);
    if (1024 * Atomics.add(memoryInUse, 0, kibibytes(size)) + size <= memoryLimit) return;
    release(size);
    throw overLimit({ limit: memoryLimit });
  };
  return { reserve, release };
}

/** Blocks may take this share of the limit. The rest is for hash tables and buffers, which cannot be spilled as they are. */
const BLOCK_SHARE = 0.5;

export const isMemoryShort = ({ memoryInUse, memoryLimit }: QuerySettings): boolean =>
  1024 * Atomics.load(memoryInUse, 0) > BLOCK_SHARE * memoryLimit;
