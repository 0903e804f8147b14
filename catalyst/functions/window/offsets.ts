/** Window functions that give the value of another row. */
import { Int, Void } from '../../../core/types.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import { nullValue, type SqlValue, SqlVariable } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { intLiteral, literal } from '../../expressions/expression.ts';
import { defineWindow, type WindowFunction } from '../definition.ts';
import { Any, acceptArgument, arg, firstArgumentType } from '../signature.ts';
import { endsInPositiveCount } from './ranking.ts';
import type { Span, WindowView } from './view.ts';

const offsetIn = ({ argument, row }: WindowView): Staged<I64> => (argument(1, row).payload as Whole).low;

/** Sets `result` to the first argument of the row that counts after `count` others, if that row is in `span`. */
function pick(view: WindowView, count: Staged<I64>, span: Span, result: SqlVariable, otherwise: () => SqlValue): void {
  const [first, end] = [span.start, span.end].map((row) => view.countedBefore(row).extend());
  view.g.if(
    count.ge(first).and(count.lt(end)),
    () => result.set(view.argument(0, view.countedRow(count.wrap()))),
    () => result.set(otherwise()),
  );
}

function defineShift(name: string, direction: 1 | -1, gives: unknown[]): WindowFunction {
  return defineWindow({
    name,
    signature: {
      args: [
        arg('value', Any),
        arg('offset', Int, { constant: true, default: intLiteral(1) }),
        arg('fallback', Any, { default: literal(null, Void) }),
      ],
      coerce: ([value, offset, fallback]) => [value, offset, acceptArgument(name, 2, fallback, value.type)],
      returns: firstArgumentType,
    },
    picksValue: true,
    emit(view, type) {
      const { g, row, argument, countedBefore } = view;
      const steps = offsetIn(view).mul(direction);
      const from = steps.gt(0).choose(countedBefore(row.add(1)).sub(1), countedBefore(row));
      const result = new SqlVariable(g, type);
      g.if(
        steps.not(),
        () => result.set(argument(0, row)),
        () => pick(view, from.extend().add(steps), view.partition(), result, () => argument(2, row)),
      );
      return result.get();
    },
    doc: `The \`value\` of the row that is \`offset\` rows ${direction > 0 ? 'after' : 'before'} this one, or \`fallback\` if the partition has no such row.`,
    examples: [{ args: [['a', 'b', 'c'], 1, '-'], orderBy: [1, 2, 3], gives }],
  });
}

export const lag = defineShift('lag', -1, ['-', 'a', 'b']);
export const lead = defineShift('lead', 1, ['b', 'c', '-']);

export const nthValue = defineWindow({
  name: 'nth_value',
  signature: {
    args: [arg('value', Any), arg('position', Int, { constant: true })],
    coerce: endsInPositiveCount,
    returns: firstArgumentType,
  },
  picksValue: true,
  usesFrame: true,
  emit(view, type) {
    const [frame, result] = [view.frame(), new SqlVariable(view.g, type)];
    const count = view.countedBefore(frame.start).extend().add(offsetIn(view)).sub(1);
    pick(view, count, frame, result, () => nullValue(view.g, type));
    return result.get();
  },
  doc: 'The `value` of the row at `position` in the frame, from 1, or NULL if the frame is shorter.',
  examples: [{ args: [['a', 'b', 'c'], 2], orderBy: [1, 2, 3], gives: [null, 'b', 'b'] }],
});
