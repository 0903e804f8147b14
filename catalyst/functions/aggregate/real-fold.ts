import { Double } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { present, type Real } from '../../codegen/sql-value.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { call, orNull } from '../call.ts';
import type { Fold, Slot } from '../definition.ts';

type Step = (state: readonly Real[], inputs: readonly Real[]) => readonly Real[];

interface RealFold {
  readonly size: number;
  readonly update: Step;
  /** Sees only states that have rows. */
  readonly merge: Step;
  readonly finish: (state: readonly Expression[]) => Expression;
}

/** A fold whose state is doubles that start at zero. The first of them counts the rows. */
export function realFold({ size, update, merge, finish }: RealFold): Fold {
  const apply = (step: Step, { args }: CallSite, slots: readonly Slot[]): void => {
    const next = step(
      slots.map((slot) => slot.get().payload as Real),
      args.map(({ payload }) => payload as Real),
    );
    for (const [i, slot] of slots.entries()) slot.set(present(Double, next[i]));
  };
  return {
    state: () => Array.from({ length: size }, () => ({ type: Double, nullable: false })),
    update: (site, slots) => apply(update, site, slots),
    merge: (site, slots) => site.g.if((site.args[0].payload as Real).ne(0), () => apply(merge, site, slots)),
    finish,
  };
}

export const plain = (value: number): Expression => literal(value, Double);

/** NULL where the divisor is zero. */
export const quotient = (dividend: Expression, divisor: Expression): Expression => orNull(call('/', dividend, divisor));

/** The divisor for a sample of `count` rows: NULL unless there are two or more. */
export const lessOne = (count: Expression): Expression =>
  call('when', call('>', count, plain(1)), call('-', count, plain(1)));
