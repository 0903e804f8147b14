import type { Whole } from '../../catalyst/codegen/whole.ts';
import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { rangesKernels } from '../../core/kernels/generated/ranges.ts';
import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { type Bounds, isIntegerStorage, STORAGE_BOUNDS, storageOf } from '../../core/storage.ts';
import type { Chunk } from './chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from './chunk-kernel.ts';
import { simdWidth } from './vector.ts';

const resultAddress = perHeap(() => threadHeap().allocate(16));

export const holdsIntegers = ({ type }: Attribute): boolean =>
  isIntegerStorage(storageOf(type)) && type.kind !== 'boolean';

function buildBounds({ g, forEachRow }: Frame<undefined>, column: Attribute) {
  const [least, greatest] = [g.variable(g.i64(STORAGE_BOUNDS.i64.max)), g.variable(g.i64(STORAGE_BOUNDS.i64.min))];
  const isWide = g.variable(g.i32(0));
  forEachRow((row) => {
    const { isNull, payload } = row.evaluate(column);
    const value = payload as Whole;
    g.unless(isNull, () => {
      least.set(least.min(value.low));
      greatest.set(greatest.max(value.low));
      isWide.set(isWide.or(value.outside(STORAGE_BOUNDS.i64) ?? 0));
    });
  });
  g.store('i64', g.i32(resultAddress()), least);
  g.store('i64', g.i32(resultAddress()), greatest, 8);
  return { result: isWide.or(least.gt(greatest)) };
}

/** Finds the least and greatest values of an integer column; `undefined` if it has none, or one over 64 bits. */
export function boundsFinder(workspace: Workspace, column: Attribute): (chunk: Chunk) => Bounds | undefined {
  if (!holdsIntegers(column)) return () => undefined;
  const kernel = new ChunkKernel<undefined>(workspace, {
    name: 'bounds',
    expressions: [column],
    build: (frame) => buildBounds(frame, column),
  });
  return (chunk) => {
    if (chunk.count === 0) return undefined;
    const vector = chunk.column(column);
    const width = simdWidth(vector);
    if (width && vector.valid === 0 && chunk.count >= 8)
      rangesKernels().findBounds(resultAddress(), vector.data, width, chunk.count);
    else if (kernel.run(chunk, undefined) !== 0) return undefined;
    const { view } = threadHeap();
    return { min: view.getBigInt64(resultAddress(), true), max: view.getBigInt64(resultAddress() + 8, true) };
  };
}
