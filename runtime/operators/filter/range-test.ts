import type { Attribute, Expression } from '../../../catalyst/expressions/expression.ts';
import { allOf } from '../../../catalyst/expressions/predicates.ts';
import { lazy } from '../../../core/collections.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { type Bounds, intersectBounds, STORAGE_BOUNDS } from '../../../core/storage.ts';
import { holdsIntegers } from '../../vectors/bounds.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { isContiguous } from '../../vectors/vector.ts';
import { maskNulls } from './row-mask.ts';
import { conditionTest, type RowTest } from './row-test.ts';

const KERNELS = { i8: 'keepInRange8', i16: 'keepInRange16', i32: 'keepInRange32' } as const;
const { min: LEAST, max: GREATEST } = STORAGE_BOUNDS.i128;

const RANGES: Readonly<Record<string, (value: bigint) => Bounds>> = {
  '=': (value) => ({ min: value, max: value }),
  '<': (value) => ({ min: LEAST, max: value - 1n }),
  '<=': (value) => ({ min: LEAST, max: value }),
  '>': (value) => ({ min: value + 1n, max: GREATEST }),
  '>=': (value) => ({ min: value, max: GREATEST }),
};

/** The column and range of a comparison between an integer column and a literal. */
export function rangeOf(condition: Expression): { column: Attribute; bounds: Bounds } | undefined {
  if (condition.kind !== 'call' || !Object.hasOwn(RANGES, condition.name)) return undefined;
  const [column, bound] = condition.args;
  if (column.kind !== 'column' || !holdsIntegers(column) || bound.kind !== 'literal' || bound.value === null)
    return undefined;
  return { column, bounds: RANGES[condition.name](BigInt(bound.value as number | bigint)) };
}

/** Tests ranges on all their columns together, 16 rows an instruction, wherever the columns are narrow and contiguous. */
export function rangeTest(workspace: Workspace, conditions: readonly Expression[]): RowTest {
  const byColumn = new Map<number, { column: Attribute; bounds: Bounds }>();
  for (const { column, bounds } of conditions.flatMap((condition) => rangeOf(condition) ?? [])) {
    byColumn.set(column.id, { column, bounds: intersectBounds(bounds, byColumn.get(column.id)?.bounds ?? bounds) });
  }
  const ranges = [...byColumn.values()].map(({ column, bounds }) => ({
    column,
    low: Number(bounds.min),
    high: Number(bounds.max),
  }));
  const general = lazy(() => conditionTest(workspace, allOf(conditions)));

  function mask(chunk: Chunk, bits: number): boolean {
    const vectors = ranges.map(({ column }) => chunk.column(column));
    if (!vectors.every((vector) => isContiguous(vector) && vector.storage in KERNELS)) return false;
    for (const [i, vector] of vectors.entries()) {
      const storage = vector.storage as keyof typeof KERNELS;
      const low = Math.max(ranges[i].low, Number(STORAGE_BOUNDS[storage].min));
      const high = Math.min(ranges[i].high, Number(STORAGE_BOUNDS[storage].max));
      if (low > high) workspace.arena.heap.fill(bits, (chunk.count >> 3) + 1, 0);
      else rangesKernels()[KERNELS[storage]](bits, vector.data, chunk.count, low, high);
      maskNulls(vector, chunk.count, bits);
    }
    return true;
  }

  return { cost: 0, mask, select: (chunk, out) => general().select(chunk, out) };
}
