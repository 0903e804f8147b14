/** Aggregates whose result is one of their values. */
import { Bool, isNested } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { less } from '../../codegen/compare.ts';
import { flagValue, isTrue, type SqlValue } from '../../codegen/sql-value.ts';
import { type Expression, FALSE, isLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { type AggregateFunction, defineAggregate, type Fold, type Slot } from '../definition.ts';
import { comparable } from '../scalar/sort-key.ts';
import { Any, arg, firstArgumentType, Orderable } from '../signature.ts';

type Direction = 'min' | 'max';

/** Keeps the arguments of the row whose last argument is the least or the greatest. */
function extremeFold(direction: Direction): Fold {
  const keepBetter = ({ g, args }: CallSite, state: readonly Slot[]): void => {
    const [key, best] = [args[args.length - 1], state[state.length - 1].get()];
    const [smaller, larger] = direction === 'min' ? [key, best] : [best, key];
    const improves = less(key.type, smaller.payload, larger.payload);
    g.block((skip) => {
      if (key.isNull) skip.jumpIf(key.isNull);
      g.block((take) => {
        if (best.isNull) take.jumpIf(best.isNull);
        skip.jumpIf(improves.not());
      });
      for (const [i, slot] of state.entries()) slot.set(args[i]);
    });
  };
  return { state: (types) => types.map((type) => ({ type, nullable: true })), update: keepBetter, merge: keepBetter };
}

function defineExtreme(direction: Direction, word: string, gives: number): AggregateFunction {
  return defineAggregate({
    name: direction,
    signature: { args: [arg('value', Orderable)], returns: firstArgumentType },
    rewrite: ([value]) => (isNested(value.type) ? call(`${direction}_by`, value, value) : undefined),
    ignoresDuplicates: true,
    fold: extremeFold(direction),
    doc: `The ${word} value.`,
    examples: [{ args: [[3, null, 1, 2]], gives }],
  });
}

function defineExtremeBy(direction: Direction, word: string, gives: string): AggregateFunction {
  return defineAggregate({
    name: `${direction}_by`,
    signature: {
      args: [arg('value', Any), arg('key', Orderable)],
      coerce: ([value, key]) => [value, comparable(key)],
      returns: firstArgumentType,
    },
    nulls: 'handle',
    ignoresDuplicates: true,
    fold: extremeFold(direction),
    doc: `The \`value\` of the row with the ${word} \`key\`.`,
    examples: [
      {
        args: [
          ['a', 'b', 'c'],
          [2, 1, 3],
        ],
        gives,
      },
    ],
  });
}

export const min = defineExtreme('min', 'least', 1);
export const max = defineExtreme('max', 'greatest', 3);
export const minBy = defineExtremeBy('min', 'least', 'b');
export const maxBy = defineExtremeBy('max', 'greatest', 'c');

function definePositional(position: 'first' | 'last', aliases: string[], gives: number): AggregateFunction {
  const take = ({ g }: CallSite, [kept, seen]: readonly Slot[], value: SqlValue): void =>
    g.unless(position === 'first' ? isTrue(seen.get()) : undefined, () => {
      kept.set(value);
      seen.set(flagValue(g.i32(1)));
    });
  const skippingNulls = (value: Expression): Expression =>
    ({ ...call(position, value), filter: call('isnotnull', value) }) as Expression;
  return defineAggregate({
    name: position,
    aliases,
    signature: {
      args: [arg('value', Any), arg('ignoreNulls', Bool, { constant: true, default: FALSE })],
      coerce: ([value]) => [value],
      returns: firstArgumentType,
    },
    rewrite: ([value, ignoreNulls]) => (isLiteral(ignoreNulls, true) ? skippingNulls(value) : undefined),
    nulls: 'handle',
    orderSensitive: true,
    fold: {
      state: ([type]) => [
        { type, nullable: true },
        { type: Bool, nullable: false },
      ],
      update: (site, state) => take(site, state, site.args[0]),
      merge: (site, state) => site.g.if(isTrue(site.args[1]), () => take(site, state, site.args[0])),
    },
    doc: `The value of the ${position} row, or with \`ignoreNulls\` the ${position} value that is not NULL.`,
    examples: [{ args: [[3, 1, 2]], gives }],
  });
}

export const first = definePositional('first', ['first_value', 'any_value'], 3);
export const last = definePositional('last', ['last_value'], 2);
