import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import { type Arena, Region } from '../../../core/memory/arena.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { type Dictionary, flatVector } from '../../vectors/vector.ts';
import type { RowTest } from './row-test.ts';

/** Testing every entry, used or not, pays only if there are this many rows for each. */
const MIN_ROWS_PER_ENTRY = 8;

/** Runs a test that cannot fail, and that needs only `column`, on the entries of its dictionary and then on the codes. */
export function dictionaryMask(arena: Arena, column: Attribute, select: RowTest['select']): RowTest['mask'] {
  const [bitmap, space] = [new Region(arena), new Region(arena)];
  let tested: Dictionary | undefined;
  return (chunk, bits) => {
    const { storage, data, valid, base, dictionary, codes, codeWidth, rows } = chunk.column(column);
    if (!dictionary || rows !== 0 || codeWidth > 2) return false;
    const { size } = dictionary;
    if (dictionary !== tested) {
      if (size * MIN_ROWS_PER_ENTRY > chunk.count) return false;
      const passing = space.reserve(Math.max(4 * size, 64));
      const count = select(new Chunk(size, () => flatVector(storage, data, valid, base)), passing);
      rangesKernels().setBits(bitmap.reserveZeroed(Math.max((size >> 3) + 1, 32)), passing, count);
      tested = dictionary;
    }
    if (codeWidth === 1) rangesKernels().keepInSmallBitmap(bits, codes, chunk.count, bitmap.address);
    else rangesKernels().keepInBitmap(bits, codes, 2, chunk.count, bitmap.address, 0, size, space.address);
    return true;
  };
}
