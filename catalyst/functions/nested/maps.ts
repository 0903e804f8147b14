import { defineError } from '../../../core/errors.ts';
import { arrayOf, innerTypes, mapOf, sqlTypeName, Text, Void } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { buildSequence, forEachElement, sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import type { Bytes, SqlValue } from '../../codegen/sql-value.ts';
import { differentTypes, unify } from '../../expressions/coercion.ts';
import { type Expression, intLiteral, literal, textLiteral } from '../../expressions/expression.ts';
import { lambdaOf } from '../../expressions/lambda.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';
import { withCommonKey } from './access.ts';
import { joinSequences } from './arrays.ts';
import { checkedMap } from './map-keys.ts';
import { AnyArray, AnyMap, checkedMapType, closeType, elementOf, mapTypeOf, refuseUntypedNull } from './types.ts';

const PRICES = new Map([
  ['tea', 3],
  ['jam', 5],
]);

/** The keys, from 0, or the values, from 1. */
function everyOther({ g, allocator, type }: CallSite, map: Bytes, first: 0 | 1): Bytes {
  const count = sequenceLength(map).shrU(1);
  return buildSequence(allocator, count, (add) =>
    g.repeat(count, (index) => add(sequenceElement(map, index.shl(1).add(first), elementOf(type)))),
  );
}

export const mapKeys = defineScalar({
  name: 'map_keys',
  signature: { args: [arg('map', AnyMap)], returns: ([map]) => arrayOf(mapTypeOf(map).key) },
  safe: true,
  emit: (site, map: Bytes) => everyOther(site, map, 0),
  doc: 'The keys of `map`, as an array.',
  examples: [{ args: [PRICES], gives: ['tea', 'jam'] }],
});

export const mapValues = defineScalar({
  name: 'map_values',
  signature: { args: [arg('map', AnyMap)], returns: ([map]) => arrayOf(mapTypeOf(map).value) },
  safe: true,
  emit: (site, map: Bytes) => everyOther(site, map, 1),
  doc: 'The values of `map`, as an array.',
  examples: [{ args: [PRICES], gives: [3, 5] }],
});

export const mapEntries = defineScalar({
  name: 'map_entries',
  signature: { args: [arg('map', AnyMap)] },
  rewrite: ([map]) =>
    call('arrays_zip', textLiteral('key'), call('map_keys', map), textLiteral('value'), call('map_values', map)),
  doc: 'The entries of `map`, as an array of structs with a `key` and a `value`.',
  examples: [{ args: [new Map([['tea', 3]])], gives: [{ key: 'tea', value: 3 }] }],
});

export const mapContainsKey = defineScalar({
  name: 'map_contains_key',
  signature: { args: [arg('map', AnyMap), arg('key', Any)] },
  rewrite(args) {
    refuseUntypedNull(args[1], 'map_contains_key');
    const [map, key] = withCommonKey(args);
    return call('array_contains', call('map_keys', map), key);
  },
  doc: 'Whether `map` has an entry for `key`.',
  examples: [{ args: [PRICES, 'jam'], gives: true }],
});

const lengthsDiffer = defineError(
  'MAP_KEY_VALUE_DIFF_SIZES',
  (p: { keys: number; values: number }) => `A map cannot be made of ${p.keys} key(s) and ${p.values} value(s).`,
);

export const mapFromArrays = defineScalar({
  name: 'map_from_arrays',
  signature: {
    args: [arg('keys', AnyArray), arg('values', AnyArray)],
    returns: ([keys, values]) => checkedMapType(elementOf(keys.type), elementOf(values.type)),
  },
  emit(site, keys: Bytes, values: Bytes) {
    const [keyType, valueType] = innerTypes(site.type);
    site.failIf(sequenceLength(keys).ne(sequenceLength(values)), (left: unknown[], right: unknown[]) =>
      lengthsDiffer({ keys: left.length, values: right.length }),
    );
    const map = buildSequence(site.allocator, sequenceLength(keys).shl(1), (add) =>
      forEachElement(keys, keyType, (key, index) => {
        add(key);
        add(sequenceElement(values, index, valueType));
      }),
    );
    return checkedMap(site, map);
  },
  doc: 'A map from each key to the value at the same position.',
  examples: [
    {
      args: [
        ['tea', 'jam'],
        [3, 5],
      ],
      gives: PRICES,
    },
    { args: [['tea'], [3, 5]], fails: 'MAP_KEY_VALUE_DIFF_SIZES' },
  ],
});

/** A struct of two fields is laid out as a map of one entry, so joining either gives a map. */
const joinEntries = (site: CallSite, parts: Bytes): SqlValue =>
  joinSequences(site, parts, (map) => checkedMap(site, map));

const Pairs = family(
  'an array of structs of two fields',
  (type) => type.kind === 'array' && type.element.kind === 'struct' && type.element.fields.length === 2,
);

export const mapFromEntries = defineScalar({
  name: 'map_from_entries',
  signature: {
    args: [arg('entries', Pairs)],
    returns([entries]) {
      const [key, value] = innerTypes(elementOf(entries.type));
      return checkedMapType(key, value);
    },
  },
  nullable: true,
  emit: joinEntries,
  doc: 'A map from the first field of each struct to its second. It is NULL if one of the structs is.',
  examples: [
    {
      args: [
        [
          { item: 'tea', price: 3 },
          { item: 'jam', price: 5 },
        ],
      ],
      gives: PRICES,
    },
  ],
});

export const joinMaps = defineScalar({
  name: 'join_maps',
  signature: { args: [arg('maps', AnyArray)], returns: ([maps]) => elementOf(maps.type) },
  nullable: true,
  emit: joinEntries,
});

const notAllMaps = defineError(
  'DATATYPE_MISMATCH.MAP_CONCAT_DIFF_TYPES',
  (p: { types: string[] }) => `\`map_concat\` joins maps, not ${p.types.join(', ')}.`,
);

export const mapConcat = defineScalar({
  name: 'map_concat',
  signature: { args: [], rest: arg('maps', Any) },
  rewrite(maps) {
    if (maps.length === 0) return literal([], mapOf(Text, Text));
    if (maps.some(({ type }) => type.kind !== 'map'))
      throw notAllMaps({ types: maps.map(({ type }) => sqlTypeName(type)) });
    const keys = maps.map((map) => mapTypeOf(map).key);
    if (!keys.every((key) => closeType(keys[0], key)))
      throw differentTypes({ name: 'map_concat', types: maps.map(({ type }) => sqlTypeName(type)) });
    return call('join_maps', call('array', ...unify('map_concat', maps)));
  },
  doc: 'One map with the entries of all, whose keys must differ.',
  examples: [
    { args: [new Map([['tea', 3]]), new Map([['jam', 5]])], gives: PRICES },
    { args: [PRICES, PRICES], fails: 'DUPLICATED_MAP_KEY' },
  ],
});

export const strToMap = defineScalar({
  name: 'str_to_map',
  signature: {
    args: [
      arg('text', Text),
      arg('betweenEntries', Text, { default: textLiteral(',') }),
      arg('afterKey', Text, { default: textLiteral(':') }),
    ],
  },
  rewrite([text, betweenEntries, afterKey]) {
    const toEntry = lambdaOf([Text], (entry) => {
      const parts = call('split', entry, afterKey, intLiteral(2));
      const part = (name: string, index: number): Expression[] => [
        textLiteral(name),
        call('get', parts, intLiteral(index)),
      ];
      return call(
        'if',
        call('isnull', parts),
        literal(null, Void),
        call('named_struct', ...part('key', 0), ...part('value', 1)),
      );
    });
    return call('map_from_entries', call('transform', call('split', text, betweenEntries), toEntry));
  },
  doc: 'Splits `text` into the entries of a map, and each of those into a key and a value, at two regular expressions.',
  examples: [
    {
      args: ['at:10:30,open'],
      gives: new Map([
        ['at', '10:30'],
        ['open', null],
      ]),
    },
  ],
});
