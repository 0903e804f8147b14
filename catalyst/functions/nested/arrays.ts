/** Functions that make one array from the elements of others. */
import { defineError } from '../../../core/errors.ts';
import { arrayOf, Int, structOf, Text } from '../../../core/types.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import {
  buildSequence,
  elementOrNull,
  forEachElement,
  forEachPosition,
  sequenceElement,
  sequenceLength,
  sequenceOf,
} from '../../codegen/sequence.ts';
import { anyFlag, type Bytes, present, type SqlValue, valueUnless } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { unify } from '../../expressions/coercion.ts';
import { type Expression, intLiteral } from '../../expressions/expression.ts';
import { lambdaOf } from '../../expressions/lambda.ts';
import { call, typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, acceptArgument, arg, family, firstArgumentType, oneOf } from '../signature.ts';
import { positionZero } from './access.ts';
import { alternate, fieldName } from './constructors.ts';
import { AnyArray, elementOf, withCommonElement } from './types.ts';

const zeroStart = defineError(
  'INVALID_PARAMETER_VALUE.START',
  () => 'A slice starts at 1, or back from -1, never at 0.',
);

const negativeLength = defineError(
  'INVALID_PARAMETER_VALUE.LENGTH',
  (p: { length: number }) => `A slice cannot have the length ${p.length}.`,
);

export const slice = defineScalar({
  name: 'slice',
  signature: { args: [arg('array', AnyArray), arg('start', Int), arg('length', Int)], returns: firstArgumentType },
  emit(site, array: Bytes, start: Whole, wanted: Whole) {
    site.failIf(start.isZero(), () => zeroStart({}));
    site.failIf(wanted.isNegative(), (_array: unknown, _start: number, length: number) => negativeLength({ length }));
    const size = sequenceLength(array);
    const first = start.isNegative().choose(start.int.add(size), start.int.sub(1));
    const count = first.ltU(size).choose(wanted.int.min(size.sub(first)), 0);
    return buildSequence(site.allocator, count, (add) =>
      site.g.repeat(count, (index) => add(sequenceElement(array, first.add(index), elementOf(site.type)))),
    );
  },
  doc: 'Up to `length` elements from `start`, which counts from 1, or back from -1.',
  examples: [
    { args: [[1, 2, 3, 4], -3, 2], gives: [2, 3] },
    { args: [[1, 2], -3, 2], gives: [] },
    { args: [[1], 0, 1], fails: 'INVALID_PARAMETER_VALUE.START' },
  ],
});

/** Joins an array of arrays, or of maps, end to end. It is NULL if one of them is. */
export function joinSequences(site: CallSite, outer: Bytes, finish = (joined: Bytes): Bytes => joined): SqlValue {
  const { g, allocator, type } = site;
  const [total, hasNull] = [g.variable(g.i32(0)), g.variable(g.i32(0))];
  forEachElement(outer, type, ({ isNull, payload }) =>
    g.if(
      isNull as Flag,
      () => hasNull.set(1),
      () => total.increment(sequenceLength(payload as Bytes)),
    ),
  );
  const join = (): Bytes =>
    buildSequence(allocator, total, (add) =>
      forEachElement(outer, type, ({ payload }) =>
        forEachPosition(payload as Bytes, type, (index, part) => add(sequenceElement(payload as Bytes, index, part))),
      ),
    );
  return valueUnless(g, hasNull, type, () => finish(join()));
}

const Arrays = family('an array of arrays', (type) => type.kind === 'array' && type.element.kind === 'array');

export const flatten = defineScalar({
  name: 'flatten',
  signature: { args: [arg('arrays', Arrays)], returns: ([arrays]) => elementOf(arrays.type) },
  nullable: true,
  safe: true,
  emit: (site, arrays: Bytes) => joinSequences(site, arrays),
  doc: 'The elements of the inner arrays, end to end. It is NULL if one of those arrays is.',
  examples: [
    { args: [[[1, 2], [], [3]]], gives: [1, 2, 3] },
    { args: [[[1], null]], gives: null },
  ],
});

/** For `concat`: its meaning if it is given arrays. */
export function concatArrays(parts: readonly Expression[]): Expression | undefined {
  if (!parts.some(({ type }) => type.kind === 'array')) return undefined;
  return call('flatten', call('array', ...unify('concat', parts)));
}

export const reverse = defineScalar({
  name: 'reverse',
  signature: { args: [arg('value', oneOf(Text, AnyArray))], returns: firstArgumentType },
  emit(site, array: Bytes) {
    const { g, allocator, type } = site;
    if (type.kind === 'string') return site.host((text: string) => [...text].reverse().join('')).payload;
    const count = sequenceLength(array);
    return buildSequence(allocator, count, (add) =>
      g.repeat(count, (index) => add(sequenceElement(array, count.sub(index).sub(1), elementOf(type)))),
    );
  },
  doc: 'The characters of a text, or the elements of an array, from last to first.',
  examples: [
    { args: ['på 🫐'], gives: '🫐 åp' },
    { args: [[1, null, 3]], gives: [3, null, 1] },
  ],
});

function insert(site: CallSite, array: Bytes, { low: position }: Whole, item: SqlValue): Bytes {
  const { g, allocator } = site;
  site.failIf(position.not(), () => positionZero({}));
  const size = sequenceLength(array).extend();
  const count = position.max(g.i64(0).sub(position)).max(size.add(1));
  const target = position.lt(0).choose(count.add(position), position.sub(1)).wrap();
  // Elements after the new one end the array, if it was placed from the end.
  const shift = position.lt(0).choose(count.sub(size), 1).wrap();
  return buildSequence(allocator, count.wrap(), (add) =>
    g.repeat(count.wrap(), (index) =>
      g.if(
        index.eq(target),
        () => add(item),
        () => add(elementOrNull(array, index.lt(target).choose(index, index.sub(shift)), item.type)),
      ),
    ),
  );
}

export const arrayInsert = defineScalar({
  name: 'array_insert',
  signature: {
    args: [arg('array', AnyArray), arg('position', Int), arg('value', Any)],
    coerce: ([array, position, value], name) => withCommonElement([array, value], name).toSpliced(1, 0, position),
    returns: firstArgumentType,
  },
  nulls: 'handle',
  nullable: ([array, position]) => array.nullable || position.nullable,
  emit: (site, array: SqlValue<Bytes>, position: SqlValue<Whole>, item: SqlValue) =>
    valueUnless(site.g, anyFlag([array.isNull, position.isNull]), site.type, () =>
      insert(site, array.payload, position.payload, item),
    ),
  doc: '`array` with `value` at `position`, which counts from 1, or back from -1. A gap is filled with NULLs.',
  examples: [
    { args: [[1, 2], 2, 9], gives: [1, 9, 2] },
    { args: [[1, 2], 4, 9], gives: [1, 2, null, 9] },
    { args: [[1, 2], -4, 9], gives: [9, null, 1, 2] },
  ],
});

export const arrayAppend = defineScalar({
  name: 'array_append',
  signature: { args: [arg('array', AnyArray), arg('value', Any)] },
  rewrite: ([array, value]) => call('array_insert', array, intLiteral(-1), value),
  doc: '`array` with `value` after its last element.',
  examples: [{ args: [[1], null], gives: [1, null] }],
});

export const arrayPrepend = defineScalar({
  name: 'array_prepend',
  signature: arrayAppend.signature,
  rewrite: ([array, value]) => call('array_insert', array, intLiteral(1), value),
  doc: '`array` with `value` before its first element.',
  examples: [{ args: [[1], 0], gives: [0, 1] }],
});

export const arrayRepeat = defineScalar({
  name: 'array_repeat',
  signature: { args: [arg('value', Any), arg('times', Int)], returns: ([value]) => arrayOf(value.type) },
  nulls: 'handle',
  nullable: ([, times]) => times.nullable,
  emit: ({ g, allocator, type }, value: SqlValue, times: SqlValue<Whole>) =>
    valueUnless(g, times.isNull, type, () => {
      const count = times.payload.int.max(0);
      return buildSequence(allocator, count, (add) => g.repeat(count, () => add(value)));
    }),
  doc: 'An array that holds `value` a number of `times`.',
  examples: [
    { args: ['a', 2], gives: ['a', 'a'] },
    { args: ['a', -1], gives: [] },
    { args: ['a', 2_000_000_000], fails: 'LIMIT_EXCEEDED' },
  ],
});

export const arrayCompact = defineScalar({
  name: 'array_compact',
  signature: { args: [arg('array', AnyArray)] },
  rewrite: ([array]) =>
    call(
      'filter',
      array,
      lambdaOf([elementOf(array.type)], (x) => call('isnotnull', x)),
    ),
  doc: '`array` without its NULLs.',
  examples: [{ args: [[1, null, 2]], gives: [1, 2] }],
});

export const zipArrays = defineScalar({
  name: 'zip_arrays',
  signature: { args: [], rest: arg('arrays', AnyArray) },
  safe: true,
  emit({ g, allocator, argTypes, type }, ...arrays: Bytes[]) {
    const count = arrays.reduce((longest, array) => longest.max(sequenceLength(array)), g.i32(0));
    return buildSequence(allocator, count, (add) =>
      g.repeat(count, (index) => {
        const fields = arrays.map((array, i) => elementOrNull(array, index, elementOf(argTypes[i])));
        add(present(elementOf(type), sequenceOf(allocator, fields)));
      }),
    );
  },
});

export const arraysZip = defineScalar({
  name: 'arrays_zip',
  signature: { args: [], rest: arg('arrays', Any), namesArguments: String },
  rewrite(args, context) {
    const [names, values] = alternate('arrays_zip', args);
    const arrays = values.map((value, i) => acceptArgument('arrays_zip', i, value, AnyArray));
    const fields = arrays.map(({ type }, i) => ({
      name: fieldName(names[i], context),
      type: elementOf(type),
      nullable: true,
    }));
    return typedCall('zip_arrays', arrayOf(structOf(fields)), ...arrays);
  },
  doc: 'An array of structs, each with the elements at one position. Fields are named for their columns, or else from `0`.',
  examples: [{ args: [], gives: [] }],
});

export const arrayJoin = defineScalar({
  name: 'array_join',
  signature: {
    args: [arg('array', arrayOf(Text)), arg('separator', Text), arg('forNull', Text, { optional: true })],
    returns: Text,
  },
  safe: true,
  impl: (parts: (string | null)[], separator: string, forNull?: string) =>
    parts.flatMap((part) => part ?? forNull ?? []).join(separator),
  doc: 'The elements with `separator` between them. A NULL is left out, or written as `forNull`.',
  examples: [
    { args: [['a', null, 'b'], '-'], gives: 'a-b' },
    { args: [['a', null, 'b'], '-', '?'], gives: 'a-?-b' },
  ],
});
