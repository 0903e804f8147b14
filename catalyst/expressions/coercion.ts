/** Spark's rules, with ANSI mode on, for converting between types without being asked. */
import { defineError } from '../../core/errors.ts';
import { boundsOf, within } from '../../core/storage.ts';
import {
  arrayOf,
  DAY_TIME_UNITS,
  type DataType,
  type DecimalType,
  Double,
  dayTime,
  decimal,
  type IntegralType,
  innerTypes,
  isAnsiInterval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  Long,
  MAX_PRECISION,
  mapOf,
  sameType,
  sqlTypeName,
  structOf,
  Timestamp,
  TimestampNtz,
  YEAR_MONTH_UNITS,
  yearMonth,
} from '../../core/types.ts';
import { digitCount } from '../../core/values/decimal.ts';
import { type Expression, literal } from './expression.ts';

export const differentTypes = defineError(
  'DATATYPE_MISMATCH.DATA_DIFF_TYPES',
  (p: { name: string; types: string[] }) =>
    `The inputs of \`${p.name}\` have no type in common: ${p.types.join(', ')}. Cast them to one type.`,
);

/** `expression` as `type`, with no check that the cast is allowed. */
export function castTo(expression: Expression, type: DataType): Expression {
  if (sameType(expression.type, type)) return expression;
  if (expression.kind === 'literal' && expression.value === null) return literal(null, type);
  const losesNaN = isFloating(expression.type) && type.kind === 'decimal';
  const mayGiveNull = losesNaN || type.kind === 'interval';
  return { kind: 'call', name: 'cast', args: [expression], type, nullable: expression.nullable || mayGiveNull };
}

const INTEGRAL_DIGITS: Record<IntegralType['kind'], number> = { tinyint: 3, smallint: 5, int: 10, bigint: 20 };

/** The decimal type that holds an exact number. */
export const asDecimal = (type: IntegralType | DecimalType): DecimalType =>
  type.kind === 'decimal' ? type : decimal(INTEGRAL_DIGITS[type.kind], 0);

/** Like `asDecimal`, but an integer literal takes only the digits that it has. */
export function decimalTypeOf(expression: Expression): DecimalType {
  const { type } = expression;
  const isIntegerLiteral = expression.kind === 'literal' && expression.value !== null && isIntegral(type);
  if (!isIntegerLiteral || type.kind === 'tinyint') return asDecimal(type as IntegralType | DecimalType);
  return decimal(digitCount(BigInt(expression.value as number | bigint)), 0);
}

export const boundedDecimal = (precision: number, scale: number): DecimalType =>
  decimal(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));

/** Holds both types; past 38 digits it gives up fraction digits, never whole ones. */
function widerDecimal(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  const precision = scale + Math.max(a.precision - a.scale, b.precision - b.scale);
  return precision <= MAX_PRECISION
    ? decimal(precision, scale)
    : decimal(MAX_PRECISION, Math.max(0, scale - precision + MAX_PRECISION));
}

function widerNumber(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return Double;
  if (isIntegral(a) && isIntegral(b)) return within(boundsOf(a), boundsOf(b)) ? b : a;
  return widerDecimal(asDecimal(a as DecimalType), asDecimal(b as DecimalType));
}

function widerThanText(other: DataType): DataType | undefined {
  if (isNumeric(other)) return isIntegral(other) ? Long : Double;
  return isNested(other) || isAnsiInterval(other) || other.kind === 'interval' ? undefined : other;
}

function widerUnits<Unit>(
  units: readonly Unit[],
  a: { from: Unit; to: Unit },
  b: { from: Unit; to: Unit },
): [Unit, Unit] {
  const positions = [a.from, a.to, b.from, b.to].map((unit) => units.indexOf(unit));
  return [units[Math.min(...positions)], units[Math.max(...positions)]];
}

function widerNested(a: DataType, b: DataType): DataType | undefined {
  const [ours, theirs] = [innerTypes(a), innerTypes(b)];
  if (a.kind !== b.kind || ours.length !== theirs.length) return undefined;
  const inner = ours.map((type, i) => widerType(type, theirs[i]));
  if (!inner.every((type) => type !== undefined)) return undefined;
  if (a.kind === 'struct') return structOf(a.fields.map(({ name }, i) => ({ name, type: inner[i], nullable: true })));
  return a.kind === 'array' ? arrayOf(inner[0]) : mapOf(inner[0], inner[1]);
}

/** The type to which values of both types convert, if there is one. */
export function widerType(a: DataType, b: DataType): DataType | undefined {
  if (sameType(a, b) || b.kind === 'void') return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'string' || b.kind === 'string') return widerThanText(a.kind === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isDatetime(a) && isDatetime(b))
    return a.kind === 'timestamp' || b.kind === 'timestamp' ? Timestamp : TimestampNtz;
  if (a.kind === 'year_month' && b.kind === 'year_month') return yearMonth(...widerUnits(YEAR_MONTH_UNITS, a, b));
  if (a.kind === 'day_time' && b.kind === 'day_time') return dayTime(...widerUnits(DAY_TIME_UNITS, a, b));
  return isNested(a) ? widerNested(a, b) : undefined;
}

export function widestType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((widest, type) => widest && widerType(widest, type), types[0]);
}

/** Casts the inputs of the function `name` to one type. */
export function unify(name: string, expressions: readonly Expression[]): Expression[] {
  const type = widestType(expressions.map((expression) => expression.type));
  if (!type) throw differentTypes({ name, types: [...new Set(expressions.map((each) => sqlTypeName(each.type)))] });
  return expressions.map((expression) => castTo(expression, type));
}

/** Whether a function that wants `to` takes a value of `from`. */
export function castsImplicitly(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (isNested(from) || isNested(to)) {
    const [ours, theirs] = [innerTypes(from), innerTypes(to)];
    return (
      from.kind === to.kind &&
      ours.length === theirs.length &&
      ours.every((type, i) => castsImplicitly(type, theirs[i]))
    );
  }
  if (from.kind === 'string' || to.kind === 'string' || from.kind === to.kind) return true;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}
