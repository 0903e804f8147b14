import { isNested, sqlTypeName } from '../../../core/types.ts';
import { less } from '../../codegen/compare.ts';
import { type SqlValue, SqlVariable } from '../../codegen/sql-value.ts';
import { unify } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { defineScalar, type ScalarFunction } from '../definition.ts';
import { notOrderable } from '../errors.ts';
import { Any, arg, firstArgumentType, isOrderable } from '../signature.ts';
import { comparable } from './sort-key.ts';

/** Nested values are followed by the keys that they sort by. Other values are their own keys. */
function withKeys(given: readonly Expression[], name: string): Expression[] {
  const values = unify(name, given);
  const { type } = values[0];
  if (!isOrderable(type)) throw notOrderable({ type: sqlTypeName(type) });
  return isNested(type) ? [...values, ...values.map(comparable)] : values;
}

function extreme(name: 'least' | 'greatest', gives: number): ScalarFunction {
  return defineScalar({
    name,
    signature: {
      args: [arg('first', Any), arg('second', Any)],
      rest: arg('others', Any),
      coerce: withKeys,
      returns: firstArgumentType,
    },
    nulls: 'handle',
    nullable: (args) => args.every((argument) => argument.nullable),
    safe: true,
    emit({ g, type }, ...args: SqlValue[]) {
      const count = isNested(type) ? args.length / 2 : args.length;
      const keys = args.slice(-count);
      const [best, bestKey] = [new SqlVariable(g, type), new SqlVariable(g, keys[0].type)];
      const isFirst = g.variable(g.i32(1));
      for (const [i, key] of keys.entries()) {
        g.unless(key.isNull, () => {
          const [low, high] = name === 'least' ? [key, bestKey.get()] : [bestKey.get(), key];
          g.if(isFirst.or(less(key.type, low.payload, high.payload)), () => {
            best.set({ ...args[i], isNull: undefined });
            bestKey.set(key);
            isFirst.set(0);
          });
        });
      }
      return best.get(keys.some((key) => !key.isNull));
    },
    doc: `The ${name} of the arguments that are not NULL.`,
    examples: [
      { args: [2, null, 3, 1], gives },
      { args: [[2], [3, 0], [1, 9]], gives: name === 'least' ? [1, 9] : [3, 0] },
    ],
  });
}

export const least = extreme('least', 1);
export const greatest = extreme('greatest', 3);
