/** Functions from doubles to doubles. */
import { Double, isAnsiInterval } from '../../../../core/types.ts';
import { F64 } from '../../../../core/wasm/binary.ts';
import type { Flag } from '../../../../core/wasm/staged.ts';
import type { Real, SqlValue } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { literal } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar, type ScalarFunction, sql } from '../../definition.ts';
import { arg, family, oneOf } from '../../signature.ts';

/** V8 calls its `Math` functions straight from WebAssembly, with no JavaScript in between. */
const native =
  (implementation: (...args: number[]) => number) =>
  (...args: Real[]): Real =>
    args[0].g.call({ params: args.map(() => F64), result: F64, implementation }, ...args);

const inverse = (x: Real): Real => x.g.f64(1).div(x);
const naturalLog = native(Math.log);
const logOfOnePlus = native(Math.log1p);

type Sample = readonly [x: number, gives: number | null];

function unary(name: string, compute: (x: Real) => Real, doc: string, [x, gives]: Sample): ScalarFunction {
  return defineScalar({
    name,
    signature: { args: [arg('x', Double)], returns: Double },
    safe: true,
    emit: (_, value: Real) => compute(value),
    doc,
    examples: [{ args: [x], gives }],
  });
}

const nullIf = (isNull: Flag, payload: Real): SqlValue => ({ type: Double, isNull, payload });

/** NULL at and below `pole`. */
function logarithm(name: string, compute: (x: Real) => Real, doc: string, sample: Sample, pole = 0): ScalarFunction {
  const definition = unary(name, compute, `${doc}, or NULL if \`x\` is not above ${pole}.`, sample);
  return {
    ...definition,
    nullable: true,
    emit: (_, x: Real) => nullIf(x.le(pole), compute(x)),
    examples: [...(definition.examples ?? []), { args: [pole], gives: null }],
  };
}

export const sin = unary('sin', native(Math.sin), 'The sine of `x` radians.', [Math.PI / 2, 1]);
export const cos = unary('cos', native(Math.cos), 'The cosine of `x` radians.', [Math.PI, -1]);
export const tan = unary('tan', native(Math.tan), 'The tangent of `x` radians.', [1, 1.5574077246549023]);
export const cot = unary('cot', (x) => inverse(native(Math.tan)(x)), 'The cotangent of `x` radians.', [0, Infinity]);
export const sec = unary('sec', (x) => inverse(native(Math.cos)(x)), 'The secant of `x` radians.', [Math.PI, -1]);
export const csc = unary('csc', (x) => inverse(native(Math.sin)(x)), 'The cosecant of `x` radians.', [0, Infinity]);
export const asin = unary('asin', native(Math.asin), 'The angle in radians whose sine is `x`.', [1, Math.PI / 2]);
export const acos = unary('acos', native(Math.acos), 'The angle in radians whose cosine is `x`.', [-1, Math.PI]);
export const atan = unary('atan', native(Math.atan), 'The angle in radians whose tangent is `x`.', [1, Math.PI / 4]);
export const sinh = unary('sinh', native(Math.sinh), 'The hyperbolic sine of `x`.', [1, 1.1752011936438014]);
export const cosh = unary('cosh', native(Math.cosh), 'The hyperbolic cosine of `x`.', [0, 1]);
export const tanh = unary('tanh', native(Math.tanh), 'The hyperbolic tangent of `x`.', [100, 1]);

// The inverse hyperbolic functions use Spark's formulas, whose last digits differ from those of `Math`.
export const asinh = unary(
  'asinh',
  (x) => x.eq(-Infinity).choose(x, naturalLog(x.add(x.mul(x).add(1).math('sqrt')))),
  'The inverse of `sinh`.',
  [0.75, Math.LN2],
);
export const acosh = unary('acosh', (x) => naturalLog(x.add(x.mul(x).sub(1).math('sqrt'))), 'The inverse of `cosh`.', [
  1.25,
  Math.LN2,
]);
export const atanh = unary(
  'atanh',
  (x) =>
    logOfOnePlus(x)
      .sub(logOfOnePlus(x.math('neg')))
      .mul(0.5),
  'The inverse of `tanh`.',
  [1, Infinity],
);

export const degrees = unary('degrees', (x) => x.mul(180 / Math.PI), '`x` radians in degrees.', [Math.PI, 180]);
export const radians = unary('radians', (x) => x.mul(Math.PI / 180), '`x` degrees in radians.', [180, Math.PI]);
export const sqrt = unary('sqrt', (x) => x.math('sqrt'), 'The square root of `x`, or NaN if it is negative.', [9, 3]);
export const cbrt = unary('cbrt', native(Math.cbrt), 'The cube root of `x`.', [-8, -2]);
/** V8 and Java share one algorithm, but V8 makes an exception of 1. */
const exponential = (x: Real): Real => x.eq(1).choose(x.g.f64(Math.E + 2 * Number.EPSILON), native(Math.exp)(x));
export const exp = unary('exp', exponential, 'e to the power `x`.', [0, 1]);
export const expm1 = unary('expm1', native(Math.expm1), '`exp(x) - 1`, accurate near zero.', [1e-20, 1e-20]);
export const rint = unary('rint', (x) => x.math('nearest'), 'The nearest whole double; halves go to even.', [2.5, 2]);

export const ln = logarithm('ln', naturalLog, 'The natural logarithm of `x`', [Math.E, 1]);
export const log10 = logarithm('log10', native(Math.log10), 'The logarithm of `x` to base 10', [1000, 3]);
export const log2 = logarithm('log2', (x) => naturalLog(x).div(Math.LN2), 'The logarithm of `x` to base 2', [8, 3]);
export const log1p = logarithm('log1p', logOfOnePlus, '`ln(1 + x)`, accurate near zero', [1e-20, 1e-20], -1);

export const log = defineScalar({
  name: 'log',
  signature: { args: [arg('base', Double), arg('x', Double, { optional: true })], returns: Double },
  rewrite: (args) => (args.length === 1 ? call('ln', ...args) : undefined),
  nullable: true,
  safe: true,
  emit: (_, base: Real, x: Real) => nullIf(base.le(0).or(x.le(0)), naturalLog(x).div(naturalLog(base))),
  doc: 'The logarithm of `x` to `base`, or NULL unless both are positive. With one argument it is `ln`.',
  examples: [
    { args: [4, 16], gives: 2 },
    { args: [1], gives: 0 },
  ],
});

const binary = (first: string, second: string) => ({
  signature: { args: [arg(first, Double), arg(second, Double)], returns: Double },
  safe: true,
});

export const pow = defineScalar({
  name: 'pow',
  aliases: ['power'],
  signature: { args: [arg('base', Double), arg('exponent', Double)], returns: Double },
  safe: true,
  emit: ({ g }, base: Real, exponent: Real) =>
    g.branch(
      F64,
      exponent.eq(2),
      () => base.mul(base),
      () => native(Math.pow)(base, exponent),
    ),
  doc: '`base` to the power `exponent`.',
  examples: [
    { args: [2, -2], gives: 0.25 },
    { args: [-3, 2], gives: 9 },
  ],
});

export const atan2 = defineScalar({
  name: 'atan2',
  ...binary('y', 'x'),
  // Adding zero turns -0.0 into 0.0.
  emit: (_, y: Real, x: Real) => native(Math.atan2)(y.add(0), x.add(0)),
  doc: 'The angle in radians from the x axis to the point (`x`, `y`).',
  examples: [{ args: [0, -1], gives: Math.PI }],
});

export const hypot = defineScalar({
  name: 'hypot',
  ...binary('x', 'y'),
  emit({ g }, x: Real, y: Real) {
    const squares = x.mul(x).add(y.mul(y));
    return g.branch(
      F64,
      squares.gt(1e-290).and(squares.lt(Infinity)),
      () => squares.math('sqrt'),
      () => native(Math.hypot)(x, y),
    );
  },
  doc: 'The distance from the origin to the point (`x`, `y`).',
  examples: [
    { args: [5, 12], gives: 13 },
    { args: [1e300, 0], gives: 1e300 },
  ],
});

export const signum = defineScalar({
  name: 'signum',
  aliases: ['sign'],
  signature: { args: [arg('x', oneOf(Double, family('an interval', isAnsiInterval)))], returns: Double },
  safe: true,
  emit({ g }, value: Real | Whole) {
    const x = value instanceof Whole ? value.low.i64ToF64() : value;
    return x.gt(0).choose(g.f64(1), x.lt(0).choose(g.f64(-1), x));
  },
  doc: '-1.0, 0.0 or 1.0 as `x` is negative, zero or positive.',
  examples: [
    { args: [-7], gives: -1 },
    { args: [sql("INTERVAL '2' DAY")], gives: 1 },
  ],
});

const constant = (name: string, value: number, doc: string): ScalarFunction =>
  defineScalar({
    name,
    signature: { args: [], returns: Double },
    rewrite: () => literal(value, Double),
    doc,
    examples: [{ args: [], gives: value }],
  });

export const pi = constant('pi', Math.PI, "The ratio of a circle's circumference to its diameter.");
export const e = constant('e', Math.E, 'The base of the natural logarithm.');
