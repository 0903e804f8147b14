/** The types that Spark gives to the results of decimal arithmetic. */
import { type DataType, type DecimalType, decimal, isFloating, MAX_PRECISION } from '../../../core/types.ts';
import { asDecimal } from '../../expressions/coercion.ts';

const MIN_ADJUSTED_SCALE = 6;

/** Past 38 digits the fraction gives way, but keeps at least six digits. */
function adjusted(wholeDigits: number, scale: number): DecimalType {
  if (wholeDigits + scale <= MAX_PRECISION) return decimal(wholeDigits + scale, scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - wholeDigits, Math.min(scale, MIN_ADJUSTED_SCALE)));
}

const wholeDigits = ({ precision, scale }: DecimalType): number => precision - scale;

export type DecimalRule = (left: DecimalType, right: DecimalType) => DecimalType;

export const sumType: DecimalRule = (a, b) =>
  adjusted(Math.max(wholeDigits(a), wholeDigits(b)) + 1, Math.max(a.scale, b.scale));

export const productType: DecimalRule = (a, b) => adjusted(wholeDigits(a) + wholeDigits(b) + 1, a.scale + b.scale);

export const quotientType: DecimalRule = (a, b) =>
  adjusted(wholeDigits(a) + b.scale, Math.max(MIN_ADJUSTED_SCALE, a.scale + b.precision + 1));

export const remainderType: DecimalRule = (a, b) =>
  adjusted(Math.min(wholeDigits(a), wholeDigits(b)), Math.max(a.scale, b.scale));

/** Zero for integers. */
export const scaleOf = (type: DataType): number => (type.kind === 'decimal' ? type.scale : 0);

/** The decimal type that a number becomes for a function that takes only decimals. */
export function holdingDecimal(type: DataType): DecimalType {
  if (isFloating(type)) return type.kind === 'float' ? decimal(14, 7) : decimal(30, 15);
  return asDecimal(type as DecimalType);
}
