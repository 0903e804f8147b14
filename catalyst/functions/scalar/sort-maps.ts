import { containsType, type DataType } from '../../../core/types.ts';
import { compareValues, type MapEntries, type Value } from '../../../core/values/value.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, firstArgumentType } from '../signature.ts';

function withSortedMaps(value: Value, type: DataType): Value {
  if (!Array.isArray(value)) return value;
  if (type.kind === 'array') return value.map((element) => withSortedMaps(element, type.element));
  if (type.kind === 'struct') return value.map((field, i) => withSortedMaps(field, type.fields[i].type));
  if (type.kind !== 'map') return value;
  return (value as MapEntries)
    .map(([key, item]) => [key, withSortedMaps(item, type.value)])
    .sort(([a], [b]) => compareValues(a, b));
}

export const sortMaps = defineScalar({
  name: 'sort_maps',
  signature: { args: [arg('value', Any)], returns: firstArgumentType },
  safe: true,
  prepare:
    ({ type }) =>
    (value: Value) =>
      withSortedMaps(value, type),
});

/** Maps with the same entries are one group, whatever their order. */
export const groupable = (key: Expression): Expression =>
  containsType(key.type, ({ kind }) => kind === 'map') ? call('sort_maps', key) : key;
