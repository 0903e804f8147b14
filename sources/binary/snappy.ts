import type { Arena } from '../../core/connector/index.ts';
import { snappyKernels } from '../../core/kernels/generated/snappy.ts';

/** Says whether the input, in the heap, is sound and fills `out` exactly. */
export function expandSnappyTo(arena: Arena, out: number, outSize: number, input: number, inputSize: number): boolean {
  const space = arena.allocate(snappyKernels().spaceSize());
  const isSound = snappyKernels().decompress(out, outSize, input, inputSize, space) !== 0;
  arena.release(space);
  return isSound;
}
