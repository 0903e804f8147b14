import {
  type DataType,
  type DecimalType,
  Double,
  isAnsiInterval,
  isFloating,
  isNumeric,
  Long,
  sqlTypeName,
} from '../../../core/types.ts';
import { divideHalfUp, rescale } from '../../../core/values/decimal.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import { F64 } from '../../../core/wasm/binary.ts';
import type { Import, Label } from '../../../core/wasm/gen.ts';
import type { CallSite, Failure } from '../../codegen/call-site.ts';
import { divideWhole, multiplyWhole, rescaleWhole } from '../../codegen/decimals.ts';
import type { Payload, Real } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import type { Call, Expression } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { addDatetime, divideInterval, isInterval, multiplyInterval, subtractDatetime } from '../datetime/operators.ts';
import { defineScalar, sql } from '../definition.ts';
import {
  arithmeticOverflow,
  decimalOutOfRange,
  divideByZero,
  intervalOverflow,
  intervalOverflowInOperator,
  operandTypeWrong,
  remainderByZero,
  smallIntegerOverflow,
} from '../errors.ts';
import { integersBesideDecimals, printOperation, unifyOperands } from '../operands.ts';
import { Any, arg, family, firstArgumentType, type Signature } from '../signature.ts';
import { type DecimalRule, productType, quotientType, remainderType, scaleOf, sumType } from './decimal-types.ts';

const isAdditive = (type: DataType): boolean => isNumeric(type) || isAnsiInterval(type);

/** Two decimals keep their own types, since the result's depends on both. */
function numericOperands(
  given: readonly Expression[],
  name: string,
  accepts = isNumeric as (type: DataType) => boolean,
): readonly Expression[] {
  const operands = integersBesideDecimals(given);
  if (operands.every(({ type }) => type.kind === 'decimal')) return operands;
  const unified = unifyOperands(operands, name);
  const { type } = unified[0];
  if (accepts(type)) return unified;
  if (type.kind === 'void') return unified.map((operand) => castTo(operand, Double));
  throw operandTypeWrong({ expression: printOperation(name, given), expected: 'numbers', actual: sqlTypeName(type) });
}

const binary = (decimalRule: DecimalRule, coerce: Signature['coerce'] = numericOperands): Signature => ({
  args: [arg('left', Any), arg('right', Any)],
  coerce,
  returns: ([left, right]) =>
    left.type.kind === 'decimal' ? decimalRule(left.type, right.type as DecimalType) : left.type,
});

const additive = binary(sumType, (operands, name) => numericOperands(operands, name, isAdditive));

function overflowIn({ type, argTypes, zone }: CallSite, name: string): Failure {
  return (...operands: Value[]) => {
    const texts = operands.map((operand, i) => formatValue(operand, argTypes[i], zone));
    const operation = texts.length === 1 ? `${name}(${texts[0]})` : texts.join(` ${name} `);
    const details = { operation, type: sqlTypeName(type) };
    if (type.kind === 'decimal') return decimalOutOfRange({ value: operation, type: details.type });
    const isBinary = operands.length === 2;
    if (isAnsiInterval(type)) return (isBinary ? intervalOverflowInOperator : intervalOverflow)(details);
    const isSmall = type.kind === 'tinyint' || type.kind === 'smallint';
    return (isBinary && isSmall ? smallIntegerOverflow : arithmeticOverflow)(details);
  };
}

const rounded = ({ type }: CallSite, value: Real): Real => (type.kind === 'float' ? value.math('roundToF32') : value);

const isOverReals = ({ type }: Call): boolean => isFloating(type);

/** Applies an operation to two exact numbers at the larger of their scales. */
function atCommonScale(
  site: CallSite,
  name: string,
  usual: (left: Whole, right: Whole, tooWide: Label) => Whole,
  rare: (left: bigint, right: bigint) => bigint,
  resultScale = scaleOf(site.type),
): Whole {
  const scales = site.argTypes.map(scaleOf);
  const scale = Math.max(...scales);
  return site.exactly(
    (tooWide) => {
      const [left, right] = site.args.map(({ payload }, i) =>
        rescaleWhole(payload as Whole, scales[i], scale, tooWide),
      );
      return rescaleWhole(usual(left, right, tooWide), scale, resultScale, tooWide);
    },
    (left, right) =>
      rescale(rare(rescale(left, scales[0], scale), rescale(right, scales[1], scale)), scale, resultScale),
    overflowIn(site, name),
  );
}

export const add = defineScalar({
  name: '+',
  signature: additive,
  rewrite: ([left, right]) => addDatetime(left, right),
  safe: isOverReals,
  emit: (site, left: Real, right: Real) =>
    isFloating(site.type)
      ? rounded(site, left.add(right))
      : atCommonScale(
          site,
          '+',
          (a, b) => a.add(b),
          (a, b) => a + b,
        ),
  doc: 'Adds numbers or intervals, or moves a date or timestamp forward.',
  examples: [
    { args: [sql('1.25'), 2], gives: '3.25' },
    { args: [2147483647, 1], fails: 'ARITHMETIC_OVERFLOW' },
    { args: [sql("DATE '2024-01-31'"), sql("INTERVAL '1' MONTH")], gives: '2024-02-29' },
  ],
});

export const subtract = defineScalar({
  name: '-',
  signature: additive,
  rewrite: ([left, right]) => subtractDatetime(left, right),
  safe: isOverReals,
  emit: (site, left: Real, right: Real) =>
    isFloating(site.type)
      ? rounded(site, left.sub(right))
      : atCommonScale(
          site,
          '-',
          (a, b) => a.sub(b),
          (a, b) => a - b,
        ),
  doc: 'Subtracts numbers or intervals, or moves a date or timestamp back.',
  examples: [
    { args: [5, 7], gives: -2 },
    { args: [sql("DATE '2024-03-01'"), sql("INTERVAL '1' DAY")], gives: '2024-02-29' },
  ],
});

export const multiply = defineScalar({
  name: '*',
  signature: binary(productType),
  rewrite: ([left, right]) => multiplyInterval(left, right),
  safe: isOverReals,
  emit(site, left: Payload, right: Payload) {
    if (isFloating(site.type)) return rounded(site, (left as Real).mul(right as Real));
    const [from, to] = [scaleOf(site.argTypes[0]) + scaleOf(site.argTypes[1]), scaleOf(site.type)];
    return site.exactly(
      (tooWide) => rescaleWhole(multiplyWhole(left as Whole, right as Whole, tooWide), from, to, tooWide),
      (a, b) => rescale(a * b, from, to),
      overflowIn(site, '*'),
    );
  },
  doc: 'Multiplies a number or an interval by a number.',
  examples: [
    { args: [sql('1.5'), sql('-0.25')], gives: '-0.375' },
    { args: [2n ** 62n, 2], fails: 'ARITHMETIC_OVERFLOW' },
  ],
});

const isZero = (value: Payload) => (value instanceof Whole ? value.isZero() : (value as Real).eq(0));

export const divide = defineScalar({
  name: '/',
  signature: binary(quotientType, (operands, name) =>
    numericOperands(operands, name).map((operand) =>
      operand.type.kind === 'decimal' ? operand : castTo(operand, Double),
    ),
  ),
  rewrite: ([left, right]) => divideInterval(left, right),
  emit(site, left: Payload, right: Payload) {
    site.failIf(isZero(right), () => divideByZero({}));
    if (isFloating(site.type)) return (left as Real).div(right as Real);
    const shift = scaleOf(site.type) - scaleOf(site.argTypes[0]) + scaleOf(site.argTypes[1]);
    const [up, down] = [Math.max(shift, 0), Math.max(-shift, 0)];
    return site.exactly(
      (tooWide) =>
        divideWhole(
          rescaleWhole(left as Whole, 0, up, tooWide),
          rescaleWhole(right as Whole, 0, down, tooWide),
          'halfUp',
          tooWide,
        ),
      (a, b) => divideHalfUp(rescale(a, 0, up), rescale(b, 0, down)),
      overflowIn(site, '/'),
    );
  },
  doc: 'Divides two numbers. The result is a decimal if they are exact and one is a decimal, and otherwise a double.',
  examples: [
    { args: [7, 2], gives: 3.5 },
    { args: [sql('2.0'), sql('3.0')], gives: '0.666667' },
    { args: [1, 0], fails: 'DIVIDE_BY_ZERO' },
  ],
});

export const integerDivide = defineScalar({
  name: 'div',
  signature: {
    ...additive,
    coerce: (operands, name) => numericOperands(operands, name, (type) => isAdditive(type) && !isFloating(type)),
    returns: Long,
  },
  emit(site, _left: Whole, right: Whole) {
    site.failIf(right.isZero(), () => divideByZero({}));
    const scale = Math.max(...site.argTypes.map(scaleOf));
    return atCommonScale(
      site,
      'div',
      (a, b, tooWide) => divideWhole(a, b, 'down', tooWide),
      (a, b) => a / b,
      scale,
    );
  },
  doc: 'Divides two exact numbers, and drops the fraction.',
  examples: [{ args: [-7, 2], gives: -3 }],
});

const REAL_REMAINDER: Import<F64> = {
  params: [F64, F64],
  result: F64,
  implementation: (a: number, b: number) => a % b,
};

export const remainder = defineScalar({
  name: '%',
  aliases: ['mod'],
  signature: binary(remainderType),
  emit(site, left: Payload, right: Payload) {
    site.failIf(isZero(right), () => remainderByZero({}));
    if (isFloating(site.type)) return site.g.call(REAL_REMAINDER, left as Real, right as Real);
    return atCommonScale(
      site,
      '%',
      (a, b, tooWide) => a.divRem(b, tooWide).remainder,
      (a, b) => a % b,
    );
  },
  doc: 'What is left after dividing `left` by `right`, with the sign of `left`.',
  examples: [
    { args: [-7, 3], gives: -1 },
    { args: [7, 0], fails: 'REMAINDER_BY_ZERO' },
  ],
});

const unary: Signature = {
  args: [arg('value', family('a number or an interval', isAdditive, Double))],
  returns: firstArgumentType,
};

const signed: Signature = {
  ...unary,
  args: [
    arg(
      'value',
      family('a number or an interval', (type) => isNumeric(type) || isInterval(type), Double),
    ),
  ],
};

export const negative = defineScalar({
  name: 'negative',
  signature: signed,
  rewrite: ([value]) => (value.type.kind === 'interval' ? call('negate_interval', value) : undefined),
  safe: isOverReals,
  emit: (site, value: Whole | Real) =>
    value instanceof Whole ? site.checked(value.negate(), overflowIn(site, '-')) : value.math('neg'),
  doc: '`value` with the opposite sign.',
  examples: [{ args: [3], gives: -3 }],
});

export const positive = defineScalar({
  name: 'positive',
  signature: signed,
  rewrite: ([value]) => value,
  doc: '`value` itself.',
  examples: [{ args: [3], gives: 3 }],
});

export const abs = defineScalar({
  name: 'abs',
  signature: unary,
  safe: isOverReals,
  emit: (site, value: Whole | Real) =>
    value instanceof Whole
      ? site.checked(Whole.choose(value.isNegative(), value.negate(), value), overflowIn(site, 'abs'))
      : value.math('abs'),
  doc: '`value` without its sign.',
  examples: [
    { args: [-3], gives: 3 },
    { args: [-2147483648], fails: 'ARITHMETIC_OVERFLOW' },
  ],
});
