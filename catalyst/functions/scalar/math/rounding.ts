import { defineError } from '../../../../core/errors.ts';
import { type DataType, decimal, Int, isFloating, Long, MAX_PRECISION, sqlTypeName } from '../../../../core/types.ts';
import { type Decimal, parseDecimal, powerOfTen } from '../../../../core/values/decimal.ts';
import { formatValue } from '../../../../core/values/text.ts';
import type { Value } from '../../../../core/values/value.ts';
import type { Label } from '../../../../core/wasm/gen.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import { rescaleWhole } from '../../../codegen/decimals.ts';
import type { Real } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { castTo } from '../../../expressions/coercion.ts';
import { type Expression, intLiteral, type Literal } from '../../../expressions/expression.ts';
import { defineScalar, sql } from '../../definition.ts';
import { arithmeticOverflow, decimalOutOfRange } from '../../errors.ts';
import { Any, arg, Numeric, type Signature } from '../../signature.ts';
import { holdingDecimal, scaleOf } from '../decimal-types.ts';
import { type Rounding, roundedQuotient } from './rounding-modes.ts';

/** A scale beyond this gives the same result as this does, for every double and decimal. */
const FARTHEST_SCALE = 400;
const LONGEST_STEP = 18;
/** Powers of ten up to this are exact doubles. */
const LARGEST_EXACT_POWER = 22;
/** Below this, a number and a half has at most 15 digits, and so has a double of its own. */
const DISTINCT_TIES = 1e14;

const clampScale = (scale: Value | undefined): number =>
  Math.max(-FARTHEST_SCALE, Math.min(Number(scale ?? 0), FARTHEST_SCALE));

function divideWhole(value: Whole, digits: number, mode: Rounding, tooWide: Label): Whole {
  if (digits === 0 || digits > LONGEST_STEP || mode === 'half-up') return rescaleWhole(value, digits, 0, tooWide);
  const divisor = powerOfTen(digits);
  const { quotient, remainder } = value.divRem(Whole.constant(value.g, divisor), tooWide);
  const sign = remainder.low.shr(63).or(1);
  const movesAway = {
    floor: () => remainder.low.lt(0),
    ceiling: () => remainder.low.gt(0),
    'half-even': () =>
      remainder.low
        .mul(sign)
        .add(quotient.low.and(1))
        .gt(divisor / 2n),
  }[mode]();
  return Whole.of(quotient.low.add(movesAway.choose(sign, 0)), quotient.bounds);
}

function roundExact(site: CallSite, value: Whole, scale: number, mode: Rounding): Whole {
  const { type, argTypes, zone } = site;
  const dropped = Math.max(scaleOf(argTypes[0]) - scale, 0);
  const zeros = Math.max(-scale, 0);
  return site.exactly(
    (tooWide) => rescaleWhole(divideWhole(value, dropped, mode, tooWide), 0, zeros, tooWide),
    (unscaled) => roundedQuotient(unscaled, powerOfTen(dropped), mode) * powerOfTen(zeros),
    (given: Value) => {
      const operation = `Rounding ${formatValue(given, argTypes[0], zone)}`;
      return type.kind === 'decimal'
        ? decimalOutOfRange({ value: operation, type: sqlTypeName(type) })
        : arithmeticOverflow({ operation, type: sqlTypeName(type) });
    },
  );
}

/** Rounds the digits that the double prints as, rather than its binary value: 1.005 is a tie. */
function roundDigits(value: number, scale: number, mode: Rounding): number {
  if (!Number.isFinite(value)) return value;
  const digits = parseDecimal(String(value)) as Decimal;
  if (digits.scale <= scale) return value + 0;
  return Number(`${roundedQuotient(digits.unscaled, powerOfTen(digits.scale - scale), mode)}e${-scale}`);
}

function roundReal(site: CallSite, value: Real, scale: number, mode: Rounding): Real {
  const power = Number(powerOfTen(Math.abs(scale)));
  const unshift = (shifted: Real): Real => (scale < 0 ? shifted.mul(power) : shifted.div(power));
  const rounded = site.usually(
    (unusual) => {
      if (Math.abs(scale) > LARGEST_EXACT_POWER) unusual.jump();
      const size = value.math('abs');
      const below = (scale < 0 ? size.div(power) : size.mul(power)).math('floor');
      unusual.jumpIf(below.lt(DISTINCT_TIES).not());
      const tie = unshift(below.add(0.5));
      const goesUp = mode === 'half-up' ? size.ge(tie) : size.gt(tie).or(size.eq(tie).and(below.f64ToI64().wrap()));
      const magnitude = unshift(goesUp.choose(below.add(1), below));
      return value.lt(0).choose(site.g.f64(0).sub(magnitude), magnitude);
    },
    (given: number) => roundDigits(given, scale, mode),
  );
  return site.type.kind === 'float' ? rounded.math('roundToF32') : rounded;
}

function roundedType([{ type }, given]: readonly Expression[]): DataType {
  if (type.kind !== 'decimal') return type;
  const scale = clampScale((given as Literal | undefined)?.value);
  const wholeDigits = Math.max(type.precision - type.scale + 1, 1 - scale);
  const kept = Math.max(Math.min(type.scale, scale), 0);
  return decimal(Math.min(wholeDigits + kept, MAX_PRECISION), kept);
}

const toNearest: Signature = {
  args: [arg('value', Numeric), arg('scale', Int, { constant: true, default: intLiteral(0) })],
  returns: roundedType,
};

const emitRounding = (mode: Rounding) => (site: CallSite, value: Whole | Real) =>
  value instanceof Whole
    ? roundExact(site, value, clampScale(site.constants[1]), mode)
    : roundReal(site, value, clampScale(site.constants[1]), mode);

export const round = defineScalar({
  name: 'round',
  signature: toNearest,
  safe: ({ type }) => isFloating(type),
  emit: emitRounding('half-up'),
  doc: '`value` rounded to `scale` decimal places, with halves going away from zero. A negative scale rounds to tens, hundreds and so on.',
  examples: [
    { args: [sql('-2.345'), 2], gives: '-2.35' },
    { args: [1.005, 2], gives: 1.01 },
    { args: [1250, -2], gives: 1300 },
    { args: [sql('127Y'), -1], fails: 'ARITHMETIC_OVERFLOW' },
  ],
});

export const bround = defineScalar({
  name: 'bround',
  signature: toNearest,
  safe: ({ type }) => isFloating(type),
  emit: emitRounding('half-even'),
  doc: 'Like `round`, with halves going to the even neighbour.',
  examples: [
    { args: [sql('-2.345'), 2], gives: '-2.34' },
    { args: [2.5], gives: 2 },
    { args: [1350, -2], gives: 1400 },
  ],
});

const badScale = defineError(
  'NON_FOLDABLE_ARGUMENT',
  (p: { name: string }) => `The scale of \`${p.name}\` must be a constant INT.`,
);

const directed: Signature = {
  args: [arg('value', Numeric), arg('scale', Any, { constant: true, optional: true })],
  coerce([value, scale], name) {
    if (!scale) return [value];
    if (scale.nullable || scale.type.kind !== 'int') throw badScale({ name });
    return [castTo(value, holdingDecimal(value.type)), scale];
  },
  returns(args) {
    const [{ type }] = args;
    if (type.kind !== 'decimal') return Long;
    return args.length === 1 && type.scale === 0 ? type : roundedType(args);
  },
};

const emitDirected = (mode: 'floor' | 'ceiling') => (site: CallSite, value: Whole | Real) =>
  value instanceof Whole
    ? roundExact(site, value, clampScale(site.constants[1]), mode)
    : Whole.of(value.math(mode === 'floor' ? 'floor' : 'ceil').f64ToI64());

export const floor = defineScalar({
  name: 'floor',
  signature: directed,
  safe: ({ args }) => args.length === 1,
  emit: emitDirected('floor'),
  doc: 'The largest number with `scale` decimal places, none by default, that is not above `value`.',
  examples: [
    { args: [-0.5], gives: -1 },
    { args: [sql('3.149'), 2], gives: '3.14' },
  ],
});

export const ceil = defineScalar({
  name: 'ceil',
  aliases: ['ceiling'],
  signature: directed,
  safe: ({ args }) => args.length === 1,
  emit: emitDirected('ceiling'),
  doc: 'The smallest number with `scale` decimal places, none by default, that is not below `value`.',
  examples: [
    { args: [0.5], gives: 1 },
    { args: [sql('3141.1'), -2], gives: '3200' },
  ],
});
