/** The shared memory that this thread's output blocks are in. It is pooled, since touching fresh memory is slow. */
import { alignUp, getOrCreate, nextPowerOfTwo } from '../../core/collections.ts';
import type { MemoryAccount } from '../../core/memory/arena.ts';

const SMALLEST_SLAB = 1 << 16;
const USUAL_SLAB = 1 << 21;
const MAX_POOLED_BYTES = 256 << 20;
const IDLE_MILLISECONDS = 10_000;

interface Output {
  readonly slabs: SharedArrayBuffer[];
  readonly account: MemoryAccount;
  /** Bytes taken from the last slab. */
  used: number;
}

const outputs = new Map<number, Output>();
const pool = new Map<number, SharedArrayBuffer[]>();
let pooledBytes = 0;
let idleTimer: NodeJS.Timeout | undefined;

function takeSlab(size: number): SharedArrayBuffer {
  const slab = pool.get(size)?.pop();
  if (slab) pooledBytes -= size;
  return slab ?? new SharedArrayBuffer(size);
}

function emptyPool(): void {
  pool.clear();
  pooledBytes = 0;
}

export function allocateBlock(outputId: number, size: number, account: MemoryAccount): Uint8Array {
  const output = getOrCreate(outputs, outputId, () => ({ slabs: [], account, used: 0 }));
  let slab = output.slabs.at(-1);
  if (!slab || output.used + size > slab.byteLength) {
    const slabSize = Math.max(nextPowerOfTwo(size), slab ? USUAL_SLAB : SMALLEST_SLAB);
    account.reserve(slabSize);
    slab = takeSlab(slabSize);
    output.slabs.push(slab);
    output.used = 0;
  }
  const bytes = new Uint8Array(slab, output.used, size);
  output.used = alignUp(output.used + size, 8);
  return bytes;
}

/** Takes back the blocks of an output that nothing reads any more. */
export function releaseOutput(outputId: number): void {
  const output = outputs.get(outputId);
  if (!output) return;
  outputs.delete(outputId);
  for (const slab of output.slabs) {
    output.account.release(slab.byteLength);
    if (pooledBytes + slab.byteLength > MAX_POOLED_BYTES) continue;
    getOrCreate(pool, slab.byteLength, () => []).push(slab);
    pooledBytes += slab.byteLength;
  }
  idleTimer = idleTimer?.refresh() ?? setTimeout(emptyPool, IDLE_MILLISECONDS).unref();
}
