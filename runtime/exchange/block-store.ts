/**
 * Where this thread's output blocks are: in shared memory, which is pooled since touching fresh memory is slow, or on
 * disk once memory is short.
 */
import { alignUp, getOrCreate, nextPowerOfTwo } from '../../core/collections.ts';
import type { ColumnData } from '../../core/columns/batch.ts';
import { type Block, writeBlock } from '../../core/columns/block.ts';
import { noteGarbage, noteWork, whenIdle } from '../../core/memory/reclaim.ts';
import { isMemoryShort, memoryAccount } from '../executors/memory-account.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { QuerySettings } from '../scheduler/task.ts';
import { SpillFile } from './spill-file.ts';

const USUAL_SLAB = 1 << 21;
/** Most outputs are small, so the first slab is this much smaller. */
const FIRST_SLAB_DIVISOR = 32;
const SLAB_SHARE_OF_LIMIT = 1 / 256;
const MAX_POOLED_BYTES = 256 << 20;
const POOLED_SHARE_OF_LIMIT = 1 / 16;

interface Output {
  readonly account: TaskContext['account'];
  /** Its blocks outlive the query, so their memory is not pooled and their file stays. */
  readonly isKept: boolean;
  readonly poolLimit: number;
  readonly usualSlab: number;
  readonly slabs: SharedArrayBuffer[];
  /** Bytes taken from the last slab. */
  used: number;
  file?: SpillFile;
  onRelease?: () => void;
}

const outputs = new Map<number, Output>();
const pool = new Map<number, SharedArrayBuffer[]>();
let pooledBytes = 0;

let lastOutputId = 0;

/** Only the main thread names outputs. */
export const newOutputId = (): number => ++lastOutputId;

function takeSlab(size: number): SharedArrayBuffer {
  const slab = pool.get(size)?.pop();
  if (slab) pooledBytes -= size;
  return slab ?? new SharedArrayBuffer(size);
}

whenIdle(() => {
  pool.clear();
  noteGarbage(pooledBytes);
  pooledBytes = 0;
});

function allocate(output: Output, size: number): Uint8Array {
  let slab = output.slabs.at(-1);
  if (!slab || output.used + size > slab.byteLength) {
    const slabSize = output.isKept
      ? size
      : Math.max(nextPowerOfTwo(size), output.usualSlab / (slab ? 1 : FIRST_SLAB_DIVISOR));
    output.account.reserve(slabSize);
    slab = output.isKept ? new SharedArrayBuffer(size) : takeSlab(slabSize);
    output.slabs.push(slab);
    output.used = 0;
  }
  const bytes = new Uint8Array(slab, output.used, size);
  output.used = alignUp(output.used + size, 8);
  return bytes;
}

/** The output that a block is part of. */
export interface BlockOwner {
  readonly outputId: number;
  readonly settings: QuerySettings;
  readonly isKept: boolean;
}

const outputOf = ({ outputId, settings, isKept }: BlockOwner): Output =>
  getOrCreate(outputs, outputId, (): Output => {
    const poolLimit = Math.min(MAX_POOLED_BYTES, POOLED_SHARE_OF_LIMIT * settings.memoryLimit);
    const usualSlab = Math.min(USUAL_SLAB, nextPowerOfTwo(SLAB_SHARE_OF_LIMIT * settings.memoryLimit));
    return { account: memoryAccount(settings), isKept, poolLimit, usualSlab, slabs: [], used: 0 };
  });

export const allocateBlock = (owner: BlockOwner, size: number): Uint8Array => allocate(outputOf(owner), size);

export function whenReleased(owner: BlockOwner, cleanUp: () => void): void {
  outputOf(owner).onRelease = cleanUp;
}

function fileOf(owner: BlockOwner): SpillFile {
  const output = outputOf(owner);
  output.file ??= new SpillFile(owner.settings.spill);
  return output.file;
}

/** The same block, on disk but for its header. */
export const spillBlock = (owner: BlockOwner, block: Block, headerSize: number): Block =>
  fileOf(owner).append(block, headerSize);

/** Copies rows into a block of the task's output. */
export function storeBlock(
  { task, arena, meter }: TaskContext,
  rowCount: number,
  columns: readonly ColumnData[],
): Block {
  const { outputId, settings, stage } = task;
  const owner = { outputId, settings, isKept: stage.destination.kind === 'cache' };
  if (!isMemoryShort(settings)) return writeBlock(rowCount, columns, (size) => allocateBlock(owner, size));
  return fileOf(owner).write({ arena, meter }, rowCount, columns);
}

/** Takes back the blocks of an output that nothing reads any more. */
export function releaseOutput(outputId: number): void {
  const output = outputs.get(outputId);
  if (!output) return;
  outputs.delete(outputId);
  output.onRelease?.();
  if (!output.isKept) output.file?.remove();
  for (const slab of output.slabs) {
    output.account.release(slab.byteLength);
    if (output.isKept) continue;
    if (pooledBytes + slab.byteLength > output.poolLimit) {
      noteGarbage(slab.byteLength);
      continue;
    }
    getOrCreate(pool, slab.byteLength, () => []).push(slab);
    pooledBytes += slab.byteLength;
  }
  noteWork();
}
