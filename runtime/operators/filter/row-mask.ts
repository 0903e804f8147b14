import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { type Arena, Region } from '../../../core/memory/arena.ts';
import { perHeap, threadHeap } from '../../../core/memory/heap.ts';
import type { Vector } from '../../vectors/vector.ts';

/** Below this share of set bits, visiting them beats looking every byte up. */
const SPARSE_SHARE = 0.04;

/** For each byte, the positions of its set bits. */
export const positionTable = perHeap(() => {
  const address = threadHeap().allocate(2048);
  rangesKernels().fillPositionTable(address);
  return address;
});

export function maskNulls({ valid }: Vector, count: number, bits: number): void {
  if (valid !== 0) rangesKernels().keepInRange8(bits, valid, count, 1, 1);
}

/** A bit for each row of a chunk, which tests clear. */
export class RowMask {
  private readonly bits: Region;
  private readonly positions: Region;
  private rowCount = 0;

  constructor(private readonly arena: Arena) {
    [this.bits, this.positions] = [new Region(arena), new Region(arena)];
  }

  /** Sets every bit, and gives their address. */
  reset(rowCount: number): number {
    const size = (rowCount >> 3) + 8;
    this.rowCount = rowCount;
    this.arena.heap.fill(this.bits.reserve(size), size, 0xff);
    return this.bits.address;
  }

  count(): number {
    return rangesKernels().countBits(this.bits.address, this.rowCount);
  }

  /** The address of the positions of the set bits, given their `count()`. */
  toPositions(count: number, out = this.positions.reserve(4 * this.rowCount)): number {
    if (count < SPARSE_SHARE * this.rowCount) rangesKernels().selectFewBits(out, this.bits.address, this.rowCount);
    else rangesKernels().selectBits(out, this.bits.address, this.rowCount, positionTable());
    return out;
  }
}
