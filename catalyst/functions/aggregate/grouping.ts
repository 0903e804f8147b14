/** These have no fold: the analyzer computes them from the grouping set that a row belongs to. */
import { Long, TinyInt } from '../../../core/types.ts';
import { defineAggregate } from '../definition.ts';
import { Any, arg } from '../signature.ts';

export const grouping = defineAggregate({
  name: 'grouping',
  signature: { args: [arg('key', Any)], returns: TinyInt },
  empty: 0,
  doc: 'With ROLLUP, CUBE or GROUPING SETS: 1 in the rows that total over `key`, and 0 in those that group by it.',
  examples: [{ args: [[1, 2]], fails: 'UNSUPPORTED_GROUPING_EXPRESSION' }],
});

export const groupingId = defineAggregate({
  name: 'grouping_id',
  signature: { args: [], rest: arg('keys', Any), returns: Long },
  empty: 0n,
  doc: 'The `grouping` of every key as the bits of one number, the first key highest.',
  examples: [{ args: [[1, 2]], fails: 'UNSUPPORTED_GROUPING_EXPRESSION' }],
});
