import { sortKernels } from '../../core/kernels/generated/sort.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import type { Vector } from './vector.ts';

/** Sorts rows by their sort keys. Rows with equal keys keep their order. */
export class KeySorter {
  private readonly order: Region;
  private readonly space: Region;

  constructor(arena: Arena) {
    [this.order, this.space] = [new Region(arena), new Region(arena)];
  }

  /** `keys` must be the vector of a `RowBuffer`. Gives the address of the positions, valid until the next call. */
  sort({ data, base }: Vector, count: number): number {
    const { sortKeys, sortSpace } = sortKernels();
    sortKeys(this.order.reserve(4 * count), data, base, count, this.space.reserve(sortSpace(count)));
    this.space.release();
    return this.order.address;
  }
}
