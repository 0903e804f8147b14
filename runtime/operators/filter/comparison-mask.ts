import type { Expression } from '../../../catalyst/expressions/expression.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { holdsIntegers } from '../../vectors/bounds.ts';
import { simdWidth } from '../../vectors/vector.ts';
import { maskNulls } from './row-mask.ts';
import type { RowTest } from './row-test.ts';

/** Whether each comparison holds when its left side is less than, equal to and greater than its right, a bit each. */
const OUTCOMES = new Map([
  ['<', 1],
  ['=', 2],
  ['<=', 3],
  ['>', 4],
  ['<>', 5],
  ['>=', 6],
]);

/** Compares two integer columns of one narrow width by SIMD, if `condition` is such a comparison. */
export function comparisonMask(condition: Expression): RowTest['mask'] {
  if (condition.kind !== 'call') return undefined;
  const outcomes = OUTCOMES.get(condition.name);
  const [left, right] = condition.args;
  if (!outcomes || left.kind !== 'column' || right.kind !== 'column' || !holdsIntegers(left)) return undefined;
  return (chunk, bits) => {
    const [a, b] = [chunk.column(left), chunk.column(right)];
    const width = simdWidth(a);
    if (!width || width !== simdWidth(b)) return false;
    rangesKernels().keepCompared(bits, a.data, b.data, width, chunk.count, outcomes);
    for (const vector of [a, b]) maskNulls(vector, chunk.count, bits);
    return true;
  };
}
