/** Window functions that tell where a row stands in its partition. */
import { defineError } from '../../../core/errors.ts';
import { Double, Int } from '../../../core/types.ts';
import type { Real } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { type Expression, intLiteral } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { defineWindow } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';
import type { Position } from './view.ts';

const notPositive = defineError(
  'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
  (p: { name: string; given: string }) => `The count that \`${p.name}\` takes must be positive, not ${p.given}.`,
);

/** For `coerce`: the last argument is a constant above zero. */
export function endsInPositiveCount(args: readonly Expression[], name: string): readonly Expression[] {
  const count = args[args.length - 1];
  if (count.kind !== 'literal' || Number(count.value) <= 0) throw notPositive({ name, given: printExpression(count) });
  return args;
}

const ratio = (part: Position, whole: Position): Real => part.extend().i64ToF64().div(whole.extend().i64ToF64());

/** Spark takes an argument here, and ranks by the window's order all the same. */
const IGNORED = arg('ignored', Any, { optional: true });

const orderBy = [10, 20, 20, 30];

export const rowNumber = defineWindow({
  name: 'row_number',
  signature: { args: [], returns: Int },
  emit: ({ row, partition }) => Whole.ofInt(row.sub(partition().start).add(1)),
  doc: 'The position of the row in its partition, from 1.',
  examples: [{ args: [], orderBy, gives: [1, 2, 3, 4] }],
});

export const rank = defineWindow({
  name: 'rank',
  signature: { args: [IGNORED], returns: Int },
  emit: ({ peers, partition }) => Whole.ofInt(peers().start.sub(partition().start).add(1)),
  doc: 'One more than the number of rows that sort before this one, so that ties leave gaps.',
  examples: [{ args: [], orderBy, gives: [1, 2, 2, 4] }],
});

export const denseRank = defineWindow({
  name: 'dense_rank',
  signature: { args: [IGNORED], returns: Int },
  emit: ({ row, peerGroup, partition }) => Whole.ofInt(peerGroup(row).sub(peerGroup(partition().start)).add(1)),
  doc: 'One more than the number of distinct values that sort before this row, so that ties leave no gaps.',
  examples: [{ args: [], orderBy, gives: [1, 2, 2, 3] }],
});

export const percentRank = defineWindow({
  name: 'percent_rank',
  signature: { args: [IGNORED], returns: Double },
  emit({ peers, partition }) {
    const { start, end } = partition();
    return ratio(peers().start.sub(start), end.sub(start).sub(1).max(1));
  },
  doc: 'The share of the other rows of the partition that sort before this one.',
  examples: [{ args: [], orderBy: [10, 20, 20, 30, 40], gives: [0, 0.25, 0.25, 0.75, 1] }],
});

export const cumeDist = defineWindow({
  name: 'cume_dist',
  signature: { args: [], returns: Double },
  emit({ peers, partition }) {
    const { start, end } = partition();
    return ratio(peers().end.sub(start), end.sub(start));
  },
  doc: 'The share of the rows of the partition that sort before this one or with it.',
  examples: [{ args: [], orderBy, gives: [0.25, 0.75, 0.75, 1] }],
});

const ExactlyInt = family('INT', ({ kind }) => kind === 'int');

export const ntile = defineWindow({
  name: 'ntile',
  signature: {
    args: [arg('buckets', ExactlyInt, { constant: true, default: intLiteral(1) })],
    coerce: endsInPositiveCount,
    returns: Int,
  },
  emit({ row, partition, argument }) {
    const { start, end } = partition();
    const [buckets, index, rows] = [(argument(0, row).payload as Whole).int, row.sub(start), end.sub(start)];
    const [size, larger] = [rows.div(buckets), rows.rem(buckets)];
    const isInLarger = index.lt(larger.mul(size.add(1)));
    return Whole.ofInt(isInLarger.choose(index.div(size.add(1)), index.sub(larger).div(size.max(1))).add(1));
  },
  doc: 'Cuts the partition into `buckets` runs of nearly equal size, the larger first, and numbers them from 1.',
  examples: [
    { args: [3], orderBy, gives: [1, 1, 2, 3] },
    { args: [0], orderBy, fails: 'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE' },
  ],
});
