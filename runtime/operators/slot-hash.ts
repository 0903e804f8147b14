import { keyWord, mix } from '../../catalyst/codegen/compare.ts';
import { formOf, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';

const RUN_BITS = 10;

/**
 * A hash whose low bits pick a slot in a chained table. Neighbouring values of a lone integer key get neighbouring
 * slots, so input in key order walks through the table; only whole runs of them are scattered.
 */
export function slotHash(keys: readonly SqlValue[]): Staged<I32> {
  const word = keyWord(keys);
  if (keys.length > 1 || formOf(keys[0].type) !== 'whole') return mix(mix(word)).shrU(24).wrap();
  return mix(word.shrU(RUN_BITS)).shrU(32).add(word).wrap();
}
