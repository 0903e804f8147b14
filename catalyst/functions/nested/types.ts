/** What the functions on arrays, maps and structs ask of their arguments. */
import { defineError } from '../../../core/errors.ts';
import {
  type ArrayType,
  arrayOf,
  Bool,
  containsType,
  type DataType,
  innerTypes,
  type MapType,
  mapOf,
  sqlTypeName,
  Void,
} from '../../../core/types.ts';
import { castTo, widerType } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { notOrderable } from '../errors.ts';
import { isOrderable, type TypeFamily } from '../signature.ts';

/** The types of one kind. An untyped NULL becomes `ofNull`. */
const kindOf = (name: string, ofNull: DataType): TypeFamily => ({
  name,
  convert: (type) => (type.kind === ofNull.kind ? type : type.kind === 'void' ? ofNull : undefined),
});

export const AnyArray = kindOf('an array', arrayOf(Void));
export const AnyMap = kindOf('a map', mapOf(Void, Void));

/** Unlike a plain BOOLEAN parameter, it takes no text. */
export const StrictBool = kindOf('BOOLEAN', Bool);

export const elementOf = (array: DataType): DataType => (array as ArrayType).element;

export const mapTypeOf = ({ type }: Expression): MapType => type as MapType;

export function requireOrder(type: DataType): void {
  if (!isOrderable(type)) throw notOrderable({ type: sqlTypeName(type) });
}

const invalidKeyType = defineError(
  'DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE',
  (p: { type: string }) => `The key of a map cannot be or hold a map, as ${p.type} does.`,
);

export function checkedMapType(key: DataType, value: DataType): MapType {
  if (containsType(key, ({ kind }) => kind === 'map')) throw invalidKeyType({ type: sqlTypeName(key) });
  return mapOf(key, value);
}

/** Like `widerType`, but text goes only with text. */
export function closeType(a: DataType, b: DataType): DataType | undefined {
  const mixesText = (x: DataType, y: DataType): boolean =>
    x.kind === y.kind
      ? innerTypes(x).some((inner, i) => mixesText(inner, innerTypes(y)[i]))
      : x.kind !== 'void' && y.kind !== 'void' && (x.kind === 'string' || y.kind === 'string');
  const type = widerType(a, b);
  return type && !mixesText(a, b) ? type : undefined;
}

const elementTypeDiffers = defineError(
  'DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES',
  (p: { name: string; array: string; value: string }) =>
    `\`${p.name}\` needs a value of the type of the array's elements, but has ${p.array} and ${p.value}.`,
);

/** Casts an array, and a value to look for or to put in it, so that their types agree. */
export function withCommonElement([array, value]: readonly Expression[], name: string): Expression[] {
  const type = closeType(elementOf(array.type), value.type);
  if (!type) throw elementTypeDiffers({ name, array: sqlTypeName(array.type), value: sqlTypeName(value.type) });
  return [castTo(array, arrayOf(type)), castTo(value, type)];
}

const untypedNull = defineError(
  'DATATYPE_MISMATCH.NULL_TYPE',
  (p: { name: string }) => `\`${p.name}\` cannot look for an untyped NULL.`,
);

export function refuseUntypedNull({ type }: Expression, name: string): void {
  if (type.kind === 'void') throw untypedNull({ name });
}

export const firstIsNullable = ([first]: readonly Expression[]): boolean => first.nullable;
