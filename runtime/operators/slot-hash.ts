import { keyWord, mix, type Salt, stir } from '../../catalyst/codegen/compare.ts';
import { formOf, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';

const RUN_BITS = 10;

/**
 * The plain hash is quick, and the same in every run, but keys can be chosen to collide under it. So a table follows the
 * chains of this many rows of each chunk, picked at random, and takes a salt if they are far too long.
 */
export const SAMPLED_ROWS = 16;

export const randomBelow = (count: number): number => Math.floor(Math.random() * count);

export const newSalt = (): bigint => crypto.getRandomValues(new BigInt64Array(1))[0] | 1n;

/**
 * A hash whose low bits pick a slot in a chained table. Neighbouring values of a lone integer key get neighbouring
 * slots, so input in key order walks through the table; only whole runs of them are scattered.
 */
export function slotHash(keys: readonly SqlValue[], salt?: Salt): Staged<I32> {
  if (salt) return stir(keyWord(keys, salt), salt).shrU(32).wrap();
  const word = keyWord(keys);
  if (keys.length > 1 || formOf(keys[0].type) !== 'whole') return mix(mix(word)).shrU(24).wrap();
  return mix(word.shrU(RUN_BITS)).shrU(32).add(word).wrap();
}
