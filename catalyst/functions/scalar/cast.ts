import { defineError, type QuernError } from '../../../core/errors.ts';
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
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../../core/values/calendar.ts';
import { decimalToNumber, divideHalfUp, parseDecimal, powerOfTen, rescale } from '../../../core/values/decimal.ts';
import { MICROS_PER_UNIT } from '../../../core/values/interval-text.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import { floorDivide } from '../../codegen/calendar.ts';
import type { CallShape, CallSite, Failure } from '../../codegen/call-site.ts';
import { divideWhole, multiplyWhole, rescaleWhole } from '../../codegen/decimals.ts';
import { nullValue, type Payload, type Real, type SqlValue } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, isCall } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { decimalOutOfRange } from '../errors.ts';
import { nestedConversion } from '../nested/cast.ts';
import { Any, arg } from '../signature.ts';
import { castFromText, castToText } from './cast-plain-text.ts';
import { invalidInput } from './cast-text.ts';
import { scaleOf } from './decimal-types.ts';

/** Spark's error class says whether a function, or its mode without ANSI checks, would convert the value. */
function cannotCast(expression: string, from: DataType, to: DataType): QuernError {
  const countsDays = (from.kind === 'date' && isNumeric(to)) || (isNumeric(from) && to.kind === 'date');
  const isLegacy =
    (isIntegral(from) && to.kind === 'binary') ||
    ['date,boolean', 'timestamp,boolean', 'boolean,timestamp'].includes(`${from.kind},${to.kind}`);
  const subclass = countsDays ? 'WITH_FUNC_SUGGESTION' : isLegacy ? 'WITH_CONF_SUGGESTION' : 'WITHOUT_SUGGESTION';
  const advice = countsDays ? ' Use `unix_date` or `date_from_unix_date`.' : '';
  return defineError(
    `DATATYPE_MISMATCH.CAST_${subclass}`,
    (p: { expression: string; from: string; to: string }) =>
      `${p.expression} cannot be cast from ${p.from} to ${p.to}.${advice}`,
  )({ expression, from: sqlTypeName(from), to: sqlTypeName(to) });
}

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
  if (type.kind === 'timestamp') return MICROS_PER_SECOND;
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
  if (from.kind === to.kind && to.kind === 'day_time' && to.to === 'second') return value;
  const [divisor, factor] = [from.kind === to.kind && isAnsiInterval(to) ? unitOf(to) : unitOf(from), unitOf(to)];
  const rounds = to.kind === 'decimal' || (from.kind === 'decimal' && isAnsiInterval(to));
  const [scaleBy, step] = rounds || to.kind === 'timestamp' ? [factor, 1n] : [1n, factor];
  const divide = rounds ? divideHalfUp : (dividend: bigint, by: bigint): bigint => dividend / by;
  const times = (whole: Whole, by: bigint, tooWide: Label): Whole =>
    by === 1n ? whole : multiplyWhole(whole, constant(by), tooWide);
  const result = site.exactly(
    (tooWide) => {
      const scaled = times(value, scaleBy, tooWide);
      const units =
        divisor === 1n ? scaled : divideWhole(scaled, constant(divisor), rounds ? 'halfUp' : 'down', tooWide);
      return times(units, step, tooWide);
    },
    (exact) => divide(exact * scaleBy, divisor) * step,
    overflow(site),
  );
  // An interval holds nothing smaller than its last unit, unless that is the second.
  const hasExcess = rounds && isAnsiInterval(to) && to.to !== 'second';
  return hasExcess ? Whole.of(result.low.sub(result.low.rem(factor)), boundsOf(to)) : result;
}

const timestampToIntegral = (site: CallSite, micros: Whole): Whole =>
  site.checked(Whole.of(floorDivide(micros.low, MICROS_PER_SECOND)), overflow(site));

function timestampToReal(site: CallSite, micros: Whole): Real {
  const seconds = micros.low.i64ToF64().div(Number(MICROS_PER_SECOND));
  return site.type.kind === 'float' ? seconds.math('roundToF32') : seconds;
}

const isNumber = (value: Real): Flag => value.math('abs').lt(Number.POSITIVE_INFINITY);

function realToTimestamp(site: CallSite, seconds: Real): Whole {
  site.failIf(isNumber(seconds).not(), (value: number) => invalidInput({ text: String(value), to: 'TIMESTAMP' }));
  return realToIntegral(site, seconds.mul(Number(MICROS_PER_SECOND)));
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
function realToDecimal(site: CallSite, value: Real): SqlValue {
  const bounds = boundsOf(site.type);
  const scale = scaleOf(site.type);
  const payload = site.usually(
    (inDoubt) => {
      // Away from a half, the error of a few units in the last place cannot change the rounding.
      const scaled = value.mul(Number(powerOfTen(scale)));
      const nearest = scaled.math('nearest');
      const error = scaled.math('abs').mul(2 ** -50);
      const isClear = scaled.sub(nearest).math('abs').add(error).lt(0.5);
      inDoubt.jumpIf(isClear.not());
      return site.checked(Whole.of(nearest.f64ToI64()), overflow(site));
    },
    (real: number) => {
      const written = parseDecimal(String(real));
      const unscaled = written ? rescale(written.unscaled, written.scale, scale) : 0n;
      if (unscaled < bounds.min || unscaled > bounds.max) throw overflow(site)(real as never);
      return unscaled;
    },
  );
  return { type: site.type, isNull: isNumber(value).not(), payload: payload.assume(bounds) };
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
    return to.kind === 'timestamp' ? site.checked(shiftByZone(site, midnight, 'toInstant'), overflow(site)) : midnight;
  }
  const shifted =
    from.kind === 'timestamp'
      ? shiftByZone(site, value, 'toLocal')
      : isTimestamp(to)
        ? shiftByZone(site, value, 'toInstant')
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
  if (to.kind === 'timestamp') return isExact(from) ? exactToExact : realToTimestamp;
  if (isExact(from)) return isFloating(to) ? exactToReal : isExact(to) || isAnsiInterval(to) ? exactToExact : undefined;
  if (isFloating(to)) return (_, value: Real) => (to.kind === 'float' ? value.math('roundToF32') : value);
  return isIntegral(to) ? realToIntegral : to.kind === 'decimal' ? realToDecimal : undefined;
}

function conversionFor(from: DataType, to: DataType): Conversion | undefined {
  if (from.kind === 'void') return ({ g }) => nullValue(g, to);
  if (sameEncoding(from, to) || [from.kind, to.kind].sort().join() === 'binary,string') return keep;
  if (to.kind === 'string') return castToText;
  if (isNested(from)) return nestedConversion(from, to, conversionFor);
  if (from.kind === 'string') return castFromText(to);
  if (from.kind === 'timestamp' && isNumeric(to))
    return isIntegral(to) ? timestampToIntegral : isFloating(to) ? timestampToReal : exactToExact;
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
  if (!conversionFor(expression.type, type)) throw cannotCast(printExpression(expression), expression.type, type);
  // Beside a decimal, a bare integer literal counts only its own digits, and one that was cast counts its type's.
  const staysLiteral = expression.kind === 'literal' && isIntegral(type) && sameType(expression.type, type);
  return staysLiteral ? typedCall('cast', type, expression) : castTo(expression, type);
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
    if (!convert) throw cannotCast('A value', from, to);
    return convert(site, value);
  },
});
