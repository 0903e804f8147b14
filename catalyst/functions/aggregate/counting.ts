import { Bool, Long } from '../../../core/types.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Operand } from '../../../core/wasm/staged.ts';
import { present } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { TRUE } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineAggregate, type Slot } from '../definition.ts';
import { Any, arg } from '../signature.ts';

/** Adds to a BIGINT slot, without a check. */
export function increase(slot: Slot, amount: Operand<I64>): void {
  slot.set(present(Long, Whole.of((slot.get().payload as Whole).low.add(amount))));
}

export const count = defineAggregate({
  name: 'count',
  signature: { args: [], rest: arg('values', Any), returns: Long },
  empty: 0n,
  fold: {
    state: () => [{ type: Long, nullable: false }],
    update: (_, [total]) => increase(total, 1),
    merge: ({ args: [other] }, [total]) => increase(total, (other.payload as Whole).low),
  },
  doc: 'The number of rows in which no argument is NULL. `count(*)` counts all rows.',
  examples: [{ args: [[1, null, 3]], gives: 2 }],
});

export const countIf = defineAggregate({
  name: 'count_if',
  signature: { args: [arg('condition', Bool)], returns: Long },
  rewrite: ([condition]) => call('count', call('when', condition, TRUE)),
  empty: 0n,
  doc: 'The number of rows in which the condition is true.',
  examples: [{ args: [[true, null, false, true]], gives: 2 }],
});
