/** What the functions on arrays, maps and structs ask of their arguments. */
import { defineError } from '../../../core/errors.ts';
import {
  type ArrayType,
  arrayOf,
  containsType,
  type DataType,
  type MapType,
  mapOf,
  sqlTypeName,
  Void,
} from '../../../core/types.ts';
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
