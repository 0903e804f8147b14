/** Functions that take a lambda. Its body is generated inside their loops. */
import { getOrCreate } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import {
  arrayOf,
  Bool,
  type DataType,
  Int,
  type MapType,
  mapOf,
  sameType,
  schemaOf,
  sqlTypeName,
  structOf,
} from '../../../core/types.ts';
import type { MapEntries, Value } from '../../../core/values/value.ts';
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { BOX_SIZE, loadBox, storeBox } from '../../codegen/host-call.ts';
import {
  buildSequence,
  elementOrNull,
  forEachElement,
  forEachEntry,
  sequenceElement,
  sequenceLength,
} from '../../codegen/sequence.ts';
import {
  type Bytes,
  flagValue,
  isTrue,
  type Payload,
  present,
  type SqlValue,
  SqlVariable,
} from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import type { Expression, Lambda } from '../../expressions/expression.ts';
import { mapBody } from '../../expressions/lambda.ts';
import { defineScalar, type LazyArgument, type ScalarFunction, sql } from '../definition.ts';
import { sameEncoding } from '../scalar/cast.ts';
import { Any, acceptArgument, arg, family, firstArgumentType, type Parameter, type TypeFamily } from '../signature.ts';
import { checkedMap, identityOf } from './map-keys.ts';
import {
  AnyArray,
  AnyMap,
  checkedMapType,
  closeType,
  elementOf,
  firstIsNullable,
  mapTypeOf,
  requireOrder,
  StrictBool,
} from './types.ts';

/** Evaluates the first `count` arguments, and gives NULL if one is. `emit` gets their bytes, and the other arguments. */
export function overCollections(
  count: number,
  emit: (site: CallSite, collections: Bytes[], ...others: LazyArgument[]) => Payload | SqlValue,
): NonNullable<ScalarFunction['emitLazily']> {
  return (site, args) => {
    const result = new SqlVariable(site.g, site.type);
    site.g.block((giveNull) => {
      const collections = args.slice(0, count).map((evaluate) => {
        const { isNull, payload } = evaluate();
        if (isNull) giveNull.jumpIf(isNull);
        return payload as Bytes;
      });
      const value = emit(site, collections, ...args.slice(count));
      result.set('payload' in value ? value : present(site.type, value));
    });
    return result.get();
  };
}

type ParameterTypes = NonNullable<Parameter['lambda']>;

const element: ParameterTypes = ([array]) => [elementOf(array.type)];
const elementAndIndex: ParameterTypes = ([array], count) => [elementOf(array.type), ...(count === 2 ? [Int] : [])];
const keyAndValue: ParameterTypes = ([map]) => [mapTypeOf(map).key, mapTypeOf(map).value];

const indexValue = (index: Staged<I32>): SqlValue => present(Int, Whole.ofInt(index));

export const transform = defineScalar({
  name: 'transform',
  signature: {
    args: [arg('array', AnyArray), arg('change', Any, { lambda: elementAndIndex })],
    returns: ([, change]) => arrayOf(change.type),
  },
  nullable: firstIsNullable,
  safe: true,
  emitLazily: overCollections(1, ({ allocator, argTypes }, [array], change) =>
    buildSequence(allocator, sequenceLength(array), (add) =>
      forEachElement(array, elementOf(argTypes[0]), (value, index) => add(change(value, indexValue(index)))),
    ),
  ),
  doc: 'The result of `change` for each element. A second parameter gets the index, which counts from 0.',
  examples: [{ args: [[10, 20], sql('(x, i) -> x + i')], gives: [10, 21] }],
});

export const filter = defineScalar({
  name: 'filter',
  signature: {
    args: [arg('array', AnyArray), arg('keep', StrictBool, { lambda: elementAndIndex })],
    returns: firstArgumentType,
  },
  nullable: firstIsNullable,
  safe: true,
  emitLazily: overCollections(1, ({ g, allocator, type }, [array], keep) =>
    buildSequence(allocator, sequenceLength(array), (add) =>
      forEachElement(array, elementOf(type), (value, index) =>
        g.if(isTrue(keep(value, indexValue(index))), () => add(value)),
      ),
    ),
  ),
  doc: 'The elements for which `keep` is true. A second parameter gets the index, which counts from 0.',
  examples: [{ args: [[1, null, 3], sql('x -> x > 1')], gives: [3] }],
});

/** Stops at the first element whose test gives `decisive`. Failing that, a NULL test makes the result NULL. */
const quantifier = (decisive: 0 | 1): Omit<ScalarFunction, 'kind' | 'name'> => ({
  signature: { args: [arg('array', AnyArray), arg('test', StrictBool, { lambda: element })], returns: Bool },
  nullable: true,
  safe: true,
  emitLazily: overCollections(1, ({ g, argTypes }, [array], test) => {
    const [answer, unknown] = [g.variable(g.i32(1 - decisive)), g.variable(g.i32(0))];
    g.block((decided) =>
      forEachElement(array, elementOf(argTypes[0]), (value) => {
        const { isNull, payload } = test(value);
        if (isNull) unknown.set(unknown.or(isNull));
        g.if(isTrue(flagValue((payload as Flag).eq(decisive), isNull)), () => {
          answer.set(decisive);
          unknown.set(0);
          decided.jump();
        });
      }),
    );
    return flagValue(answer, unknown);
  }),
});

export const exists = defineScalar({
  name: 'exists',
  ...quantifier(1),
  doc: 'Whether `test` is true for some element, as if the tests were joined by OR.',
  examples: [
    { args: [[null, 3], sql('x -> x > 2')], gives: true },
    { args: [[null, 1], sql('x -> x > 2')], gives: null },
  ],
});

export const forall = defineScalar({
  name: 'forall',
  ...quantifier(0),
  doc: 'Whether `test` is true for every element, as if the tests were joined by AND.',
  examples: [{ args: [[null, 1], sql('x -> x > 2')], gives: false }],
});

const exactly = (wanted: DataType): TypeFamily => family(sqlTypeName(wanted), (type) => sameType(type, wanted));

/** The result of `merge` is the next state, so it must have the state's type, whatever its fields are named. */
function coerceMerge([array, start, merge, ...finish]: readonly Expression[], name: string): Expression[] {
  const fits = merge.type.kind === 'void' || sameEncoding(merge.type, start.type);
  const checked = fits ? merge : acceptArgument(name, 2, merge, exactly(start.type));
  return [array, start, mapBody(checked as Lambda, (body) => castTo(body, start.type)), ...finish];
}

export const aggregate = defineScalar({
  name: 'aggregate',
  aliases: ['reduce'],
  signature: {
    args: [
      arg('array', AnyArray),
      arg('start', Any),
      arg('merge', Any, { lambda: ([array, start]) => [start.type, elementOf(array.type)] }),
      arg('finish', Any, { optional: true, lambda: ([, start]) => [start.type] }),
    ],
    coerce: coerceMerge,
    returns: ([, start, , finish = start]) => finish.type,
  },
  nullable: true,
  safe: true,
  emitLazily: overCollections(1, ({ g, allocator, argTypes }, [array], start, merge, finish = (state) => state) => {
    const box = allocator.allocate(g.i32(BOX_SIZE));
    storeBox(box, start());
    forEachElement(array, elementOf(argTypes[0]), (value) => storeBox(box, merge(loadBox(argTypes[1], box), value)));
    return finish(loadBox(argTypes[1], box));
  }),
  doc: 'Folds the elements into a state that begins as `start`, and gives that state or what `finish` makes of it.',
  examples: [
    { args: [[1, 2, 3], 10, sql('(sum, x) -> sum + x')], gives: 16 },
    { args: [['a', 'b'], '', sql('(text, x) -> x || text'), sql('text -> upper(text)')], gives: 'BA' },
  ],
});

export const zipWith = defineScalar({
  name: 'zip_with',
  signature: {
    args: [
      arg('left', AnyArray),
      arg('right', AnyArray),
      arg('combine', Any, { lambda: (arrays) => arrays.map(({ type }) => elementOf(type)) }),
    ],
    returns: ([, , combine]) => arrayOf(combine.type),
  },
  safe: true,
  emitLazily: overCollections(2, ({ g, allocator, argTypes }, arrays, combine) => {
    const count = sequenceLength(arrays[0]).max(sequenceLength(arrays[1]));
    return buildSequence(allocator, count, (add) =>
      g.repeat(count, (index) =>
        add(combine(...arrays.map((array, side) => elementOrNull(array, index, elementOf(argTypes[side]))))),
      ),
    );
  }),
  doc: 'The result of `combine` for the two elements at each position. The shorter array is padded with NULLs.',
  examples: [{ args: [[1, 2], [10], sql('(x, y) -> x + y')], gives: [11, null] }],
});

/** A map of the entries that `visit` adds, at most one for each entry of `map`. */
function mapEntries(
  { allocator }: CallSite,
  map: Bytes,
  type: DataType,
  visit: (key: SqlValue, value: SqlValue, add: (key: SqlValue, value: SqlValue) => void) => void,
): Bytes {
  return buildSequence(allocator, sequenceLength(map), (add) =>
    forEachEntry(map, type as MapType, (key, value) =>
      visit(key, value, (...entry) => {
        for (const part of entry) add(part);
      }),
    ),
  );
}

const PRICES = new Map([
  ['tea', 3],
  ['jam', 5],
]);

export const mapFilter = defineScalar({
  name: 'map_filter',
  signature: {
    args: [arg('map', AnyMap), arg('keep', StrictBool, { lambda: keyAndValue })],
    returns: firstArgumentType,
  },
  nullable: firstIsNullable,
  safe: true,
  emitLazily: overCollections(1, (site, [map], keep) =>
    mapEntries(site, map, site.type, (key, value, add) => site.g.if(isTrue(keep(key, value)), () => add(key, value))),
  ),
  doc: 'The entries for whose key and value `keep` is true.',
  examples: [{ args: [PRICES, sql('(k, v) -> v > 4')], gives: new Map([['jam', 5]]) }],
});

export const transformKeys = defineScalar({
  name: 'transform_keys',
  signature: {
    args: [arg('map', AnyMap), arg('change', Any, { lambda: keyAndValue })],
    returns: ([map, change]) => checkedMapType(change.type, mapTypeOf(map).value),
  },
  nullable: firstIsNullable,
  emitLazily: overCollections(1, (site, [map], change) =>
    checkedMap(
      site,
      mapEntries(site, map, site.argTypes[0], (key, value, add) => add(change(key, value), value)),
    ),
  ),
  doc: '`map` with each key replaced by what `change` makes of the key and its value.',
  examples: [
    {
      args: [PRICES, sql('(k, v) -> v * 2')],
      gives: new Map([
        [6, 3],
        [10, 5],
      ]),
    },
    { args: [PRICES, sql('(k, v) -> length(k)')], fails: 'DUPLICATED_MAP_KEY' },
  ],
});

export const transformValues = defineScalar({
  name: 'transform_values',
  signature: {
    args: transformKeys.signature.args,
    returns: ([map, change]) => mapOf(mapTypeOf(map).key, change.type),
  },
  nullable: firstIsNullable,
  safe: true,
  emitLazily: overCollections(1, (site, [map], change) =>
    mapEntries(site, map, site.argTypes[0], (key, value, add) => add(key, change(key, value))),
  ),
  doc: '`map` with each value replaced by what `change` makes of its key and the value.',
  examples: [
    {
      args: [PRICES, sql('(k, v) -> k || v')],
      gives: new Map([
        ['tea', 'tea3'],
        ['jam', 'jam5'],
      ]),
    },
  ],
});

const keyTypesDiffer = defineError(
  'DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES',
  (p: { types: string[] }) => `The keys of the two maps have no type in common: ${p.types.join(', ')}.`,
);

function commonKey(maps: readonly Expression[]): DataType {
  const [left, right] = maps.map((map) => mapTypeOf(map).key);
  const key = closeType(left, right);
  if (!key) throw keyTypesDiffer({ types: [left, right].map(sqlTypeName) });
  requireOrder(key);
  return key;
}

/** Each key of either map, with its value in both. */
function pairValues(...maps: MapEntries[]): MapEntries {
  const entries = new Map<Value, [Value, Value[]]>();
  for (const [side, map] of maps.entries()) {
    for (const [key, value] of map)
      getOrCreate(entries, identityOf(key), (): [Value, Value[]] => [key, [null, null]])[1][side] = value;
  }
  return [...entries.values()];
}

export const mapZipWith = defineScalar({
  name: 'map_zip_with',
  signature: {
    args: [
      arg('left', AnyMap),
      arg('right', AnyMap),
      arg('combine', Any, { lambda: (maps) => [commonKey(maps), ...maps.map((map) => mapTypeOf(map).value)] }),
    ],
    coerce: ([left, right, combine]) => [
      ...[left, right].map((map) => castTo(map, mapOf(commonKey([left, right]), mapTypeOf(map).value))),
      combine,
    ],
    returns: ([left, , combine]) => mapOf(mapTypeOf(left).key, combine.type),
  },
  emitLazily: overCollections(2, (site, maps, combine) => {
    const [left, right] = site.argTypes as MapType[];
    const pairsType = mapOf(left.key, structOf(schemaOf({ left: left.value, right: right.value })));
    const pairs = site.host(pairValues, [present(left, maps[0]), present(right, maps[1])], pairsType);
    return mapEntries(site, pairs.payload as Bytes, pairsType, (key, pair, add) => {
      const values = [left, right].map(({ value }, side) =>
        sequenceElement(pair.payload as Bytes, site.g.i32(side), value),
      );
      add(key, combine(key, ...values));
    });
  }),
  doc: 'For each key of either map, what `combine` makes of the key and its two values. A missing value is NULL.',
  examples: [
    {
      args: [PRICES, new Map([['jam', 2]]), sql('(k, x, y) -> x * y')],
      gives: new Map([
        ['tea', null],
        ['jam', 10],
      ]),
    },
  ],
});
