import { defineError } from '../../../core/errors.ts';
import { type Bounds, boundsOf, within } from '../../../core/storage.ts';
import {
  type DataType,
  innerTypes,
  isAnsiInterval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  isTimestamp,
  sameType,
  sqlTypeName,
} from '../../../core/types.ts';
import { MICROS_PER_DAY } from '../../../core/values/calendar.ts';
import { decimalToNumber, divideHalfUp, parseDecimal, powerOfTen, rescale } from '../../../core/values/decimal.ts';
import { MICROS_PER_UNIT } from '../../../core/values/interval-text.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import { floorDivide } from '../../codegen/calendar.ts';
import type { CallShape, CallSite, Failure } from '../../codegen/call-site.ts';
import { nullValue, type Payload, present, type Real, type SqlValue } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, isCall } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { defineScalar } from '../definition.ts';
import { decimalOutOfRange } from '../errors.ts';
import { nestedConversion } from '../nested/cast.ts';
import { Any, arg } from '../signature.ts';
import { textParser } from './cast-text.ts';
import { rescaleWhole, scaleOf } from './decimal-types.ts';

const cannotCast = defineError(
  'DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION',
  (p: { expression: string; from: string; to: string }) => `${p.expression} cannot be cast from ${p.from} to ${p.to}.`,
);

const castOverflow = defineError(
  'CAST_OVERFLOW',
  (p: { value: string; from: string; to: string }) =>
    `The ${p.from} value ${p.value} does not fit ${p.to}. Use \`try_cast\` to get NULL for such values.`,
);

type Conversion = (site: CallSite, value: never) => Payload | SqlValue;

function overflow({ argTypes: [from], type, zone }: CallShape): Failure {
  return (input: Value) => {
    const [value, to] = [formatValue(input, from, zone), sqlTypeName(type)];
    return type.kind === 'decimal'
      ? decimalOutOfRange({ value, type: to })
      : castOverflow({ value, from: sqlTypeName(from), to });
  };
}

const isExact = (type: DataType): boolean => isIntegral(type) || type.kind === 'decimal';

/** How many steps of a type's representation make one of its units. */
function unitOf(type: DataType): bigint {
  if (type.kind === 'day_time') return MICROS_PER_UNIT[type.to];
  if (type.kind === 'year_month') return type.to === 'year' ? 12n : 1n;
  return powerOfTen(scaleOf(type));
}

/** Between exact numbers and intervals. A decimal result is rounded, and any other loses its fraction. */
function exactToExact(site: CallSite, value: Whole): Whole {
  const [from, to] = [site.argTypes[0], site.type];
  const constant = (factor: bigint): Whole => Whole.constant(site.g, factor);
  if (to.kind === 'decimal' && isExact(from)) {
    const convert = (unscaled: bigint): bigint => rescale(unscaled, scaleOf(from), to.scale);
    return site.exactly((tooWide) => rescaleWhole(value, scaleOf(from), to.scale, tooWide), convert, overflow(site));
  }
  const [divisor, factor] = [from.kind === to.kind && isAnsiInterval(to) ? unitOf(to) : unitOf(from), unitOf(to)];
  const rounds = to.kind === 'decimal' || (from.kind === 'decimal' && isAnsiInterval(to));
  return site.exactly(
    (tooWide) => {
      if (rounds) return value.mul(constant(factor), tooWide).divideHalfUp(constant(divisor), tooWide);
      const units = divisor === 1n ? value : value.divRem(constant(divisor), tooWide).quotient;
      return factor === 1n ? units : units.mul(constant(factor), tooWide);
    },
    (exact) => (rounds ? divideHalfUp(exact * factor, divisor) : (exact / divisor) * factor),
    overflow(site),
  );
}

/** Within these, an integer and a power of ten are both exact doubles, so their quotient is correctly rounded. */
const EXACT_IN_DOUBLE: Bounds = { min: -(2n ** 53n), max: 2n ** 53n };
const LARGEST_EXACT_POWER = 22;

function exactToReal(site: CallSite, value: Whole): Real {
  const scale = scaleOf(site.argTypes[0]);
  const isFloat = site.type.kind === 'float';
  if (isIntegral(site.argTypes[0])) return isFloat ? value.low.i64ToF32() : value.low.i64ToF64();
  const real = site.usually(
    (inexact) => {
      const outside = value.outside(EXACT_IN_DOUBLE);
      if (scale > LARGEST_EXACT_POWER) inexact.jump();
      else if (outside) inexact.jumpIf(outside);
      return value.low.i64ToF64().div(Number(powerOfTen(scale)));
    },
    (unscaled: bigint) => decimalToNumber(unscaled, scale),
  );
  return isFloat ? real.math('roundToF32') : real;
}

function realToIntegral(site: CallSite, value: Real): Whole {
  const bounds = boundsOf(site.type);
  const whole = value.math('trunc');
  site.failIf(
    whole
      .ge(Number(bounds.min))
      .and(whole.le(Number(bounds.max)))
      .not(),
    overflow(site),
  );
  return Whole.of(whole.f64ToI64(), bounds);
}

/** Goes by the shortest digits that identify the double. NaN and the infinities give NULL. */
function realToDecimal(site: CallSite): SqlValue {
  const { min, max } = boundsOf(site.type);
  return site.host((value: number) => {
    const written = parseDecimal(String(value));
    const unscaled = written ? rescale(written.unscaled, written.scale, scaleOf(site.type)) : null;
    if (unscaled !== null && (unscaled < min || unscaled > max)) throw overflow(site)(value as never);
    return unscaled;
  });
}

function shiftByZone(site: CallSite, micros: Whole, direction: 'toLocal' | 'toInstant', type: DataType): Whole {
  const { zone, g } = site;
  if (zone.fixedOffset === 0n) return micros;
  if (zone.fixedOffset === undefined)
    return site.host((value: bigint) => zone[direction](value), [present(type, micros)], type).payload as Whole;
  return micros.add(Whole.constant(g, direction === 'toLocal' ? zone.fixedOffset : -zone.fixedOffset));
}

/** Dates and timestamps convert through their wall-clock time. */
function datetimeToDatetime(site: CallSite, value: Whole): Whole {
  const [from, to] = [site.argTypes[0], site.type];
  if (from.kind === 'date') {
    const midnight = site.exactly(
      (tooWide) => value.mul(Whole.constant(site.g, MICROS_PER_DAY), tooWide),
      (days) => days * MICROS_PER_DAY,
      overflow(site),
    );
    return to.kind === 'timestamp'
      ? site.checked(shiftByZone(site, midnight, 'toInstant', to), overflow(site))
      : midnight;
  }
  const shifted =
    from.kind === 'timestamp'
      ? shiftByZone(site, value, 'toLocal', from)
      : isTimestamp(to)
        ? shiftByZone(site, value, 'toInstant', to)
        : value;
  return to.kind === 'date'
    ? Whole.of(floorDivide(shifted.low, MICROS_PER_DAY), boundsOf(to))
    : site.checked(shifted, overflow(site));
}

const keep: Conversion = (_, value: Payload) => value;

/** Whether every value of `from` is already encoded as the same value of `to`. */
export function sameEncoding(from: DataType, to: DataType): boolean {
  if (!isNested(from)) return from.kind === 'void' || sameType(from, to);
  const [ours, theirs] = [innerTypes(from), innerTypes(to)];
  return (
    from.kind === to.kind && ours.length === theirs.length && ours.every((type, i) => sameEncoding(type, theirs[i]))
  );
}

/** Whether the cast changes the type alone: the same integer, in a type that holds more. */
export const isWidening = (from: DataType, to: DataType): boolean =>
  isExact(from) && isExact(to) && scaleOf(from) === scaleOf(to) && within(boundsOf(from), boundsOf(to));

/** `expression` without any widening casts around it. */
export function withoutWidening(expression: Expression): Expression {
  const widens = isCall(expression, 'cast') && isWidening(expression.args[0].type, expression.type);
  return widens ? withoutWidening(expression.args[0]) : expression;
}

function numberConversion(from: DataType, to: DataType): Conversion | undefined {
  if (to.kind === 'boolean')
    return (_, value: Whole | Real) => (value instanceof Whole ? value.isZero().not() : value.ne(0));
  if (isExact(from)) return isFloating(to) ? exactToReal : isExact(to) || isAnsiInterval(to) ? exactToExact : undefined;
  if (isFloating(to)) return (_, value: Real) => (to.kind === 'float' ? value.math('roundToF32') : value);
  return isIntegral(to) ? realToIntegral : to.kind === 'decimal' ? realToDecimal : undefined;
}

function conversionFor(from: DataType, to: DataType): Conversion | undefined {
  if (from.kind === 'void') return ({ g }) => nullValue(g, to);
  if (sameEncoding(from, to) || [from.kind, to.kind].sort().join() === 'binary,string') return keep;
  if (to.kind === 'string') return (site) => site.host((value: Value) => formatValue(value, from, site.zone)).payload;
  if (isNested(from)) return nestedConversion(from, to, conversionFor);
  if (from.kind === 'string') {
    const parser = textParser(to);
    return parser && ((site) => site.host((text: string) => parser(text, site.zone)).payload);
  }
  if (from.kind === 'boolean' && isNumeric(to)) return isFloating(to) ? flagToReal : flagToExact;
  if (isNumeric(from)) return numberConversion(from, to);
  if (isAnsiInterval(from) && (isExact(to) || from.kind === to.kind)) return exactToExact;
  return isDatetime(from) && isDatetime(to) ? datetimeToDatetime : undefined;
}

const flagToReal: Conversion = (_, flag: Flag) => flag.extendU().i64ToF64();

const flagToExact: Conversion = (site, flag: Flag) =>
  site.checked(
    Whole.choose(flag, Whole.constant(site.g, unitOf(site.type)), Whole.constant(site.g, 0n)),
    overflow(site),
  );

/** The cast that a query asks for. */
export function explicitCast(expression: Expression, type: DataType): Expression {
  if (conversionFor(expression.type, type)) return castTo(expression, type);
  throw cannotCast({
    expression: printExpression(expression),
    from: sqlTypeName(expression.type),
    to: sqlTypeName(type),
  });
}

function neverFails(from: DataType, to: DataType): boolean {
  if (isExact(from) && isExact(to)) {
    const { min, max } = boundsOf(from);
    const factor = powerOfTen(Math.max(scaleOf(to) - scaleOf(from), 0));
    return scaleOf(to) >= scaleOf(from) && within({ min: min * factor, max: max * factor }, boundsOf(to));
  }
  return isNumeric(from) && isFloating(to);
}

export const cast = defineScalar({
  name: 'cast',
  signature: { args: [arg('value', Any)] },
  safe: ({ args, type }) => neverFails(args[0].type, type),
  emit(site, value: never) {
    const [from, to] = [site.argTypes[0], site.type];
    const convert = conversionFor(from, to);
    if (!convert) throw cannotCast({ expression: 'A value', from: sqlTypeName(from), to: sqlTypeName(to) });
    return convert(site, value);
  },
});
