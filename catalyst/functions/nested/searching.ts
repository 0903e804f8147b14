/** Functions that compare the elements of arrays. */
import { uniqueBy } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import { Bool, type DataType, Long, sqlTypeName } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { notDistinct } from '../../codegen/compare.ts';
import { buildSequence, forEachElement, sequenceLength } from '../../codegen/sequence.ts';
import { type Bytes, flagValue } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { lambdaOf } from '../../expressions/lambda.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, firstArgumentType, type Signature } from '../signature.ts';
import { identityOf } from './map-keys.ts';
import { AnyArray, closeType, elementOf, refuseUntypedNull, requireOrder, withCommonElement } from './types.ts';

const search: Signature = {
  args: [arg('array', AnyArray), arg('value', Any)],
  coerce(args, name) {
    if (name !== 'array_remove') refuseUntypedNull(args[1], name);
    const coerced = withCommonElement(args, name);
    requireOrder(coerced[1].type);
    return coerced;
  },
};

/** The position from 1 of the call's second argument in `array`, or 0, and whether a NULL was passed on the way. */
function find({ g, args: [, wanted] }: CallSite, array: Bytes): { position: Staged<I32>; sawNull: Flag } {
  const [position, sawNull] = [g.variable(g.i32(0)), g.variable(g.i32(0))];
  g.block((found) =>
    forEachElement(array, wanted.type, (element, index) => {
      sawNull.set(sawNull.or(element.isNull ?? 0));
      g.if(notDistinct(element, wanted), () => {
        position.set(index.add(1));
        found.jump();
      });
    }),
  );
  return { position, sawNull };
}

export const arrayContains = defineScalar({
  name: 'array_contains',
  signature: { ...search, returns: Bool },
  nullable: true,
  safe: true,
  emit(site, array: Bytes) {
    const { position, sawNull } = find(site, array);
    return flagValue(position.ne(0), sawNull.and(position.not()));
  },
  doc: 'Whether an element equals `value`. If none does and one is NULL, it is NULL.',
  examples: [
    { args: [[null, 2], 2], gives: true },
    { args: [[null, 2], 3], gives: null },
  ],
});

export const arrayPosition = defineScalar({
  name: 'array_position',
  signature: { ...search, returns: Long },
  safe: true,
  emit: (site, array: Bytes) => Whole.ofInt(find(site, array).position),
  doc: 'The position, from 1, of the first element that equals `value`, or 0 if none does.',
  examples: [{ args: [[null, 'b', 'b'], 'b'], gives: 2 }],
});

export const arrayRemove = defineScalar({
  name: 'array_remove',
  signature: { ...search, returns: firstArgumentType },
  safe: true,
  emit: ({ g, allocator, args: [, unwanted] }, array: Bytes) =>
    buildSequence(allocator, sequenceLength(array), (add) =>
      forEachElement(array, unwanted.type, (element) => g.unless(notDistinct(element, unwanted), () => add(element))),
    ),
  doc: '`array` without the elements that equal `value`.',
  examples: [{ args: [[1, null, 2, 1], 1], gives: [null, 2] }],
});

function extreme(array: Expression, beats: '<' | '>'): Expression {
  const type = elementOf(array.type);
  requireOrder(type);
  return call(
    'aggregate',
    array,
    literal(null, type),
    lambdaOf([type, type], (best, next) =>
      call('if', call('coalesce', call(beats, next, best), call('isnull', best)), next, best),
    ),
  );
}

export const arrayMin = defineScalar({
  name: 'array_min',
  signature: { args: [arg('array', AnyArray)] },
  rewrite: ([array]) => extreme(array, '<'),
  doc: 'The least element that is not NULL.',
  examples: [{ args: [[4, null, 2]], gives: 2 }],
});

export const arrayMax = defineScalar({
  name: 'array_max',
  signature: arrayMin.signature,
  rewrite: ([array]) => extreme(array, '>'),
  doc: 'The greatest element that is not NULL.',
  examples: [{ args: [[4, null, 2]], gives: 4 }],
});

const arrayTypesDiffer = defineError(
  'DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES',
  (p: { name: string; types: string[] }) => `\`${p.name}\` needs arrays of one type, not ${p.types.join(' and ')}.`,
);

function asSets(arrays: readonly Expression[], name: string): Expression[] {
  const types = arrays.map((array) => array.type);
  const type: DataType | undefined = closeType(types[0], types[types.length - 1]);
  if (!type) throw arrayTypesDiffer({ name, types: types.map(sqlTypeName) });
  requireOrder(type);
  return arrays.map((array) => castTo(array, type));
}

const twoSets: Signature = {
  args: [arg('left', AnyArray), arg('right', AnyArray)],
  coerce: asSets,
  returns: firstArgumentType,
};

const distinct = (values: readonly Value[]): Value[] => uniqueBy(values, identityOf);

function isAmong(values: readonly Value[]): (value: Value) => boolean {
  const identities = new Set(values.map(identityOf));
  return (value) => identities.has(identityOf(value));
}

export const arrayDistinct = defineScalar({
  name: 'array_distinct',
  signature: { ...twoSets, args: [arg('array', AnyArray)] },
  safe: true,
  impl: distinct,
  doc: '`array` with only the first of equal elements.',
  examples: [{ args: [[2, null, 2, 1, null]], gives: [2, null, 1] }],
});

export const arrayUnion = defineScalar({
  name: 'array_union',
  signature: twoSets,
  safe: true,
  impl: (left: Value[], right: Value[]) => distinct(left.concat(right)),
  doc: 'The elements of either array, each once.',
  examples: [
    {
      args: [
        [2, 1, 2],
        [3, 1],
      ],
      gives: [2, 1, 3],
    },
  ],
});

export const arrayIntersect = defineScalar({
  name: 'array_intersect',
  signature: twoSets,
  safe: true,
  impl: (left: Value[], right: Value[]) => distinct(left.filter(isAmong(right))),
  doc: 'The elements of `left` that are also in `right`, each once.',
  examples: [
    {
      args: [
        [2, null, 1, 2],
        [null, 2],
      ],
      gives: [2, null],
    },
  ],
});

export const arrayExcept = defineScalar({
  name: 'array_except',
  signature: twoSets,
  safe: true,
  impl(left: Value[], right: Value[]) {
    const isExcluded = isAmong(right);
    return distinct(left.filter((value) => !isExcluded(value)));
  },
  doc: 'The elements of `left` that are not in `right`, each once.',
  examples: [{ args: [[2, 1, 2], [1]], gives: [2] }],
});

export const arraysOverlap = defineScalar({
  name: 'arrays_overlap',
  signature: { ...twoSets, returns: Bool },
  nullable: true,
  safe: true,
  impl(left: Value[], right: Value[]) {
    if (left.some(isAmong(right.filter((value) => value !== null)))) return true;
    const isUnknown = left.length > 0 && right.length > 0 && (left.includes(null) || right.includes(null));
    return isUnknown ? null : false;
  },
  doc: 'Whether the arrays share an element. It is NULL if that depends on a NULL element.',
  examples: [
    {
      args: [
        [1, 2],
        [2, 3],
      ],
      gives: true,
    },
    { args: [[1, null], [3]], gives: null },
  ],
});
