/** Shorthands for tests and replacements of NULL and NaN. */
import { Bool, Double, Float } from '../../../core/types.ts';
import type { Real, SqlValue } from '../../codegen/sql-value.ts';
import { intLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, oneOf } from '../signature.ts';

export const nvl = defineScalar({
  name: 'nvl',
  aliases: ['ifnull'],
  signature: { args: [arg('value', Any), arg('fallback', Any)] },
  rewrite: (args) => call('coalesce', ...args),
  doc: '`value`, or `fallback` if it is NULL.',
  examples: [{ args: [null, 'none'], gives: 'none' }],
});

export const nvl2 = defineScalar({
  name: 'nvl2',
  signature: { args: [arg('value', Any), arg('ifPresent', Any), arg('ifMissing', Any)] },
  rewrite: ([value, ...results]) => call('when', call('isnotnull', value), ...results),
  doc: '`ifMissing` where `value` is NULL, and `ifPresent` elsewhere.',
  examples: [{ args: [0, 'yes', 'no'], gives: 'yes' }],
});

export const nullifzero = defineScalar({
  name: 'nullifzero',
  signature: { args: [arg('value', Any)] },
  rewrite: ([value]) => call('nullif', value, intLiteral(0)),
  doc: '`value`, or NULL if it is zero.',
  examples: [{ args: [0], gives: null }],
});

export const zeroifnull = defineScalar({
  name: 'zeroifnull',
  signature: { args: [arg('value', Any)] },
  rewrite: ([value]) => call('coalesce', value, intLiteral(0)),
  doc: '`value`, or zero if it is NULL.',
  examples: [{ args: [null], gives: 0 }],
});

const Floating = oneOf(Double, Float);

export const isnan = defineScalar({
  name: 'isnan',
  signature: { args: [arg('value', Floating)], returns: Bool },
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: (_, { isNull, payload }: SqlValue<Real>) => payload.ne(payload).and(isNull?.not() ?? 1),
  doc: 'Whether `value` is NaN. It is false for NULL.',
  examples: [
    { args: [Number.NaN], gives: true },
    { args: [null], gives: false },
  ],
});

export const nanvl = defineScalar({
  name: 'nanvl',
  signature: { args: [arg('value', Floating), arg('fallback', Floating)] },
  rewrite: ([value, fallback]) => call('when', call('isnan', value), fallback, value),
  doc: '`value`, or `fallback` if it is NaN.',
  examples: [{ args: [Number.NaN, 7], gives: 7 }],
});
