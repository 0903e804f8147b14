/** Reading one part of an array, a map or a struct. */
import { defineError } from '../../../core/errors.ts';
import { closestName, quoteName, sameName, suggestion } from '../../../core/names.ts';
import {
  type DataType,
  Int,
  isIntegral,
  isNumeric,
  type MapType,
  type StructType,
  sqlTypeName,
} from '../../../core/types.ts';
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { equal } from '../../codegen/compare.ts';
import { elementOrNull, forEachEntry, sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import { type Bytes, type Payload, SqlVariable } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, intLiteral } from '../../expressions/expression.ts';
import { lambdaOf } from '../../expressions/lambda.ts';
import { printExpression } from '../../expressions/print.ts';
import { call, typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, acceptArgument, arg, family, oneOf, type TypeFamily } from '../signature.ts';
import { AnyArray, AnyMap, checkedMapType, closeType, elementOf, mapTypeOf, requireOrder } from './types.ts';

const fieldNotFound = defineError(
  'FIELD_NOT_FOUND',
  (p: { name: string; nearest: string | undefined }) =>
    `No field is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

const ambiguousField = defineError(
  'AMBIGUOUS_REFERENCE_TO_FIELDS',
  (p: { name: string }) => `The struct has several fields named ${quoteName(p.name)}.`,
);

const hasNoParts = defineError(
  'INVALID_EXTRACT_BASE_FIELD_TYPE',
  (p: { value: string; type: string }) => `Only an array, a map or a struct has parts, but ${p.value} is ${p.type}.`,
);

const notFieldName = defineError(
  'INVALID_EXTRACT_FIELD_TYPE',
  (p: { key: string }) => `A field is named by a text literal, not by ${p.key}.`,
);

const describeIndex = (p: { index: number; size: number; instead: string }): string =>
  `The index ${p.index} is outside an array of ${p.size} element(s). Use \`${p.instead}\` to get NULL for it.`;
const invalidIndex = defineError('INVALID_ARRAY_INDEX', describeIndex);
const invalidPosition = defineError('INVALID_ARRAY_INDEX_IN_ELEMENT_AT', describeIndex);

export const positionZero = defineError(
  'INVALID_INDEX_OF_ZERO',
  () => 'There is no position 0: the first element is at 1, and the last at -1.',
);

const keyTypeDiffers = defineError(
  'DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES',
  (p: { map: string; key: string }) => `A ${p.map} has no keys of type ${p.key}.`,
);

const Collection = oneOf(AnyArray, AnyMap);
const TypedArray = family('an array', ({ kind }) => kind === 'array');
const Index: TypeFamily = {
  name: 'an integer',
  convert: (type) => (isIntegral(type) || type.kind === 'void' ? Int : undefined),
};
const elementType = ([array]: readonly Expression[]): DataType => elementOf(array.type);

export const structField = defineScalar({
  name: 'struct_field',
  signature: { args: [arg('struct', Any), arg('position', Int, { constant: true })] },
  safe: true,
  emit: ({ g, constants, type }, struct: Bytes) => sequenceElement(struct, g.i32(constants[1] as number), type),
});

export function fieldAt(struct: Expression, position: number): Expression {
  const { type } = (struct.type as StructType).fields[position];
  return { ...typedCall('struct_field', type, struct, intLiteral(position)), nullable: true };
}

function fieldNamed(struct: Expression, name: string): Expression {
  const names = (struct.type as StructType).fields.map((field) => field.name);
  const positions = names.flatMap((candidate, i) => (sameName(candidate, name) ? i : []));
  if (positions.length === 0) throw fieldNotFound({ name, nearest: closestName(name, names) });
  if (positions.length > 1) throw ambiguousField({ name });
  return fieldAt(struct, positions[0]);
}

export const arrayElement = defineScalar({
  name: 'array_element',
  signature: { args: [arg('array', AnyArray), arg('index', Int)], returns: elementType },
  nullable: true,
  emit(site, array: Bytes, { int }: Whole) {
    site.failIf(int.geU(sequenceLength(array)), (elements: unknown[], index: number) =>
      invalidIndex({ index, size: elements.length, instead: 'get' }),
    );
    return sequenceElement(array, int, site.type);
  },
});

export const mapValue = defineScalar({
  name: 'map_value',
  signature: { args: [arg('map', AnyMap), arg('key', Any)], returns: ([map]) => mapTypeOf(map).value },
  nullable: true,
  safe: true,
  emit({ g, argTypes, type }, map: Bytes, wanted: Payload) {
    const found = new SqlVariable(g, type);
    g.block((done) =>
      forEachEntry(map, argTypes[0] as MapType, (key, value) =>
        g.if(equal(key.type, key.payload, wanted), () => {
          found.set(value);
          done.jump();
        }),
      ),
    );
    return found.get();
  },
});

/** Casts a map and a key to look for in it, so that their types agree. */
export function withCommonKey([map, key]: readonly Expression[]): Expression[] {
  const own = mapTypeOf(map);
  const type = closeType(own.key, key.type);
  if (!type) throw keyTypeDiffers({ map: sqlTypeName(own), key: sqlTypeName(key.type) });
  requireOrder(type);
  return [castTo(map, checkedMapType(type, own.value)), castTo(key, type)];
}

/** In `m[k]` the key takes the type of the map's keys, unless that could change its value. */
function subscriptMap(map: Expression, key: Expression): Expression {
  const keyType = mapTypeOf(map).key;
  const widens = keyType.kind === 'void' || (isNumeric(keyType) && isNumeric(key.type));
  const args = widens ? withCommonKey([map, key]) : [map, acceptArgument('[]', 1, key, keyType)];
  return call('map_value', ...args);
}

export const subscript = defineScalar({
  name: '[]',
  aliases: ['.'],
  signature: { args: [arg('value', Any), arg('key', Any)] },
  rewrite([value, key]) {
    const { type } = value;
    const name = key.kind === 'literal' && typeof key.value === 'string' ? key.value : undefined;
    if (type.kind === 'map') return subscriptMap(value, key);
    if (type.kind === 'array') {
      if (type.element.kind !== 'struct' || name === undefined)
        return call('array_element', value, acceptArgument('[]', 1, key, Index));
      return call(
        'transform',
        value,
        lambdaOf([type.element], (element) => fieldNamed(element, name)),
      );
    }
    if (type.kind !== 'struct') throw hasNoParts({ value: printExpression(value), type: sqlTypeName(type) });
    if (name === undefined) throw notFieldName({ key: printExpression(key) });
    return fieldNamed(value, name);
  },
  doc: '`a[i]` is an element of an array, counting from 0, `m[k]` a value of a map, and `s.f` a field of a struct or of each struct in an array.',
  examples: [
    { args: [['a', 'b'], 1], gives: 'b' },
    { args: [['a', 'b'], 2], fails: 'INVALID_ARRAY_INDEX' },
    { args: [new Map([['a', 1]]), 'z'], gives: null },
  ],
});

export const get = defineScalar({
  name: 'get',
  signature: { args: [arg('array', TypedArray), arg('index', Int)], returns: elementType },
  nullable: true,
  safe: true,
  emit: ({ type }, array: Bytes, index: Whole) => elementOrNull(array, index.int, type),
  doc: 'The element at `index`, which counts from 0, or NULL if there is none.',
  examples: [
    { args: [[4, 5], 1], gives: 5 },
    { args: [[4, 5], -1], gives: null },
  ],
});

function indexAt(site: CallSite, array: Bytes, { int: position }: Whole): Staged<I32> {
  site.failIf(position.not(), () => positionZero({}));
  return position.lt(0).choose(position.add(sequenceLength(array)), position.sub(1));
}

export const elementAt = defineScalar({
  name: 'element_at',
  signature: {
    args: [arg('collection', Collection), arg('key', Any)],
    coerce: ([array, position], name) => [array, acceptArgument(name, 1, position, Index)],
    returns: elementType,
  },
  rewrite: (args) => (args[0].type.kind === 'map' ? call('map_value', ...withCommonKey(args)) : undefined),
  nullable: true,
  emit(site, array: Bytes, position: Whole) {
    const index = indexAt(site, array, position);
    site.failIf(index.geU(sequenceLength(array)), (elements: unknown[], given: number) =>
      invalidPosition({ index: given, size: elements.length, instead: 'try_element_at' }),
    );
    return sequenceElement(array, index, site.type);
  },
  doc: 'The element of an array at a position, counting from 1 or back from -1, or the value of a map for a key.',
  examples: [
    { args: [[4, 5, 6], -1], gives: 6 },
    { args: [[4], 2], fails: 'INVALID_ARRAY_INDEX_IN_ELEMENT_AT' },
    { args: [new Map([['a', 1]]), 'a'], gives: 1 },
  ],
});

export const tryElementAt = defineScalar({
  ...elementAt,
  name: 'try_element_at',
  emit: (site, array: Bytes, position: Whole) => elementOrNull(array, indexAt(site, array, position), site.type),
  doc: 'Like `element_at`, but NULL for a position past the end of an array.',
  examples: [
    { args: [[4], 2], gives: null },
    { args: [[4], 0], fails: 'INVALID_INDEX_OF_ZERO' },
  ],
});

export const size = defineScalar({
  name: 'size',
  aliases: ['cardinality'],
  signature: { args: [arg('collection', Collection)], returns: Int },
  safe: true,
  emit: ({ argTypes }, collection: Bytes) =>
    Whole.ofInt(sequenceLength(collection).shrU(argTypes[0].kind === 'map' ? 1 : 0)),
  doc: 'The number of elements in an array, or of entries in a map.',
  examples: [
    { args: [[4, null]], gives: 2 },
    { args: [new Map([['a', 1]])], gives: 1 },
  ],
});

export const arraySize = defineScalar({
  name: 'array_size',
  signature: { args: [arg('array', AnyArray)], returns: Int },
  rewrite: ([array]) => call('size', array),
  doc: 'The number of elements in `array`.',
  examples: [{ args: [[4, null]], gives: 2 }],
});
