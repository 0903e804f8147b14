import { defineError } from '../../../core/errors.ts';
import { sqlTypeName } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { buildSequence, sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import type { Bytes, SqlValue } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { type Expression, intLiteral, isLiteral, literal, TRUE } from '../../expressions/expression.ts';
import { lambdaOf } from '../../expressions/lambda.ts';
import { call } from '../call.ts';
import { defineScalar, sql } from '../definition.ts';
import { Any, arg, firstArgumentType } from '../signature.ts';
import { overCollections } from './higher-order.ts';
import { AnyArray, elementOf, firstIsNullable, requireOrder, StrictBool } from './types.ts';

/** A stable merge sort of the elements' indexes, from the bottom up. `comesAfter` is emitted once. */
function sorted(site: CallSite, array: Bytes, comesAfter: (a: SqlValue, b: SqlValue) => Flag): Bytes {
  const { g, allocator } = site;
  const count = sequenceLength(array);
  const [from, to] = [0, 1].map(() => g.variable(allocator.allocate(count.shl(2))));
  const indexAt = (position: Staged<I32>): Staged<I32> => g.load('i32', from.add(position.shl(2)));
  const elementAt = (position: Staged<I32>): SqlValue =>
    sequenceElement(array, indexAt(position), elementOf(site.type));

  const merge = (start: Staged<I32>, middle: Staged<I32>, end: Staged<I32>): void => {
    const [left, right] = [g.variable(start), g.variable(middle)];
    g.repeat(end.sub(start), (done) => {
      const takesRight = g.variable(left.eq(middle));
      g.if(left.lt(middle).and(right.lt(end)), () => takesRight.set(comesAfter(elementAt(left), elementAt(right))));
      g.store('i32', to.add(start.add(done).shl(2)), indexAt(takesRight.choose(right, left)));
      right.increment(takesRight);
      left.increment(takesRight.not());
    });
  };

  g.repeat(count, (index) => g.store('i32', from.add(index.shl(2)), index));
  const width = g.variable(g.i32(1));
  g.while(
    () => width.lt(count),
    () => {
      const pair = width.shl(1);
      g.repeat(count.add(pair).sub(1).divU(pair), (run) => {
        const start = run.mul(pair);
        merge(start, start.add(width).min(count), start.add(pair).min(count));
      });
      const spare = g.variable(from);
      from.set(to);
      to.set(spare);
      width.set(pair);
    },
  );
  return buildSequence(allocator, count, (add) => g.repeat(count, (position) => add(elementAt(position))));
}

const nullComparison = defineError(
  'COMPARATOR_RETURNS_NULL',
  () => 'The comparator of `array_sort` gave NULL. It must give a negative number, zero or a positive number.',
);

const comparatorType = defineError(
  'DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE',
  (p: { type: string }) => `The comparator of \`array_sort\` must give an INT, not ${p.type}.`,
);

function inNaturalOrder(array: Expression, descending: boolean, nullsFirst: boolean): Expression {
  const type = elementOf(array.type);
  requireOrder(type);
  const compare = lambdaOf([type, type], (b, a) => {
    const [first, last] = nullsFirst ? [a, b] : [b, a];
    const isAfter = call(
      'coalesce',
      call(descending ? '<' : '>', a, b),
      call('and', call('isnotnull', first), call('isnull', last)),
    );
    return call('if', isAfter, intLiteral(-1), intLiteral(0));
  });
  return call('array_sort', array, compare);
}

export const arraySort = defineScalar({
  name: 'array_sort',
  signature: {
    args: [
      arg('array', AnyArray),
      arg('compare', Any, { optional: true, lambda: ([{ type }]) => [elementOf(type), elementOf(type)] }),
    ],
    coerce(args) {
      if (args[1].type.kind !== 'int') throw comparatorType({ type: sqlTypeName(args[1].type) });
      return args;
    },
    returns: firstArgumentType,
  },
  rewrite: ([array, compare]) => (compare ? undefined : inNaturalOrder(array, false, false)),
  nullable: firstIsNullable,
  emitLazily: overCollections(1, (site, [array], compare) =>
    sorted(site, array, (a, b) => {
      const { isNull, payload } = compare(b, a);
      site.failIf(isNull, () => nullComparison({}));
      return (payload as Whole).low.lt(0);
    }),
  ),
  doc: '`array` in rising order with NULLs last, or by `compare`, which is negative if its first parameter comes first.',
  examples: [
    { args: [[3, null, 1, 2, 0]], gives: [0, 1, 2, 3, null] },
    { args: [['bb', 'c', 'aa'], sql('(a, b) -> length(a) - length(b)')], gives: ['c', 'bb', 'aa'] },
    { args: [[1, null], sql('(a, b) -> a - b')], fails: 'COMPARATOR_RETURNS_NULL' },
  ],
});

export const sortArray = defineScalar({
  name: 'sort_array',
  signature: { args: [arg('array', AnyArray), arg('ascending', StrictBool, { default: TRUE, constant: true })] },
  rewrite([array, ascending]) {
    if (isLiteral(ascending, null)) return literal(null, array.type);
    return inNaturalOrder(array, isLiteral(ascending, false), isLiteral(ascending, true));
  },
  doc: '`array` in rising order with NULLs first, or in the reverse of that order.',
  examples: [
    { args: [[3, null, 1]], gives: [null, 1, 3] },
    { args: [[[1], null, [1, 0]], false], gives: [[1, 0], [1], null] },
  ],
});

export const shuffle = defineScalar({
  name: 'shuffle',
  signature: { args: [arg('array', AnyArray)], returns: firstArgumentType },
  volatile: true,
  impl(elements: Value[]) {
    for (let i = elements.length - 1; i > 0; i--) {
      const other = Math.floor(Math.random() * (i + 1));
      [elements[i], elements[other]] = [elements[other], elements[i]];
    }
    return elements;
  },
  doc: '`array` in a random order.',
  examples: [{ args: [[7, 7]], gives: [7, 7] }],
});
