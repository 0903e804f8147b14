import { columnsIn, define, inputsOf } from '../../../catalyst/expressions/expression.ts';
import { findFunction } from '../../../catalyst/functions/registry.ts';
import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import type { WindowOp } from '../../../catalyst/planner/physical-plan.ts';
import { windowKeyColumns } from '../../../catalyst/plans/window.ts';
import { range } from '../../../core/collections.ts';
import { Chunk, Selector } from '../../vectors/chunk.ts';
import { KeySorter } from '../../vectors/key-sorter.ts';
import { Projector } from '../../vectors/projector.ts';
import { RowBuffer } from '../../vectors/row-buffer.ts';
import type { Vector } from '../../vectors/vector.ts';
import { byPartition, type Operator } from '../pipeline.ts';
import { FrameFinder } from './frame-finder.ts';
import { FramedAggregate } from './framed-aggregate.ts';
import { PartitionIds } from './partition-ids.ts';
import { positionalEvaluator } from './positional.ts';
import { type Batch, Runs } from './runs.ts';
import type { SortedRows, WindowEvaluator } from './sorted-rows.ts';

/** Sorts its rows by partition and order, and gives them in that order with the columns of its functions. */
export const window: Operator<WindowOp> = ({ op, output }, [input], context) => {
  const { arena, batchSize } = context;
  const { orders, functions } = op;
  const ids = op.partitionBy.length > 0 ? new PartitionIds(context, op.partitionBy) : undefined;
  const partitionBy = ids ? [ids.column] : [];
  const keys = windowKeyColumns({ partitionBy, orders });
  const grouped = partitionBy.map((expression) => ({ expression, descending: false, nullsFirst: true }));
  const sortKey = define('sort_key', sortKeyOf([...grouped, ...orders]));
  const addKey = new Projector(context, [sortKey]);
  const computed = new Set(functions.flatMap(({ columns }) => columns.map(({ id }) => id)));
  const used = [...output, ...keys, ...functions.flatMap(({ call }) => inputsOf(call)), sortKey.column];
  const buffer = new RowBuffer(
    context,
    columnsIn(used).filter(({ id }) => !computed.has(id)),
  );
  const [sorter, selector] = [new KeySorter(arena), new Selector(arena)];
  const partitions = new Runs(context, partitionBy);
  const peers = orders.length === 0 ? partitions : new Runs(context, keys);
  const evaluators = functions.map(({ call, columns }): WindowEvaluator => {
    const frames = new FrameFinder(context, call.frame, orders);
    return findFunction(call.name)?.kind === 'window'
      ? positionalEvaluator(context, call, frames)
      : new FramedAggregate(context, call, columns, frames);
  });

  async function forEachBatch(batches: readonly Batch[], pass: (batch: Batch) => void): Promise<void> {
    for (const batch of batches) {
      pass(batch);
      if (context.shouldPause) await context.pause();
    }
  }

  return byPartition(async function* (partition) {
    buffer.clear();
    ids?.clear();
    for await (const chunk of input(partition)) buffer.append(addKey.apply(ids?.apply(chunk) ?? chunk));
    const all = buffer.toChunk();
    if (all.count === 0) return;
    const order = sorter.sort(buffer.bufferOf(sortKey.column).vector, all.count);
    const sorted: SortedRows = { rows: selector.select(all, order, all.count), partitions, peers };
    const batches = range(Math.ceil(all.count / batchSize)).map((i) => ({
      first: i * batchSize,
      count: Math.min(batchSize, all.count - i * batchSize),
    }));
    for (const runs of new Set([partitions, peers]))
      await forEachBatch(batches, (batch) => runs.scan(sorted.rows, batch));
    for (const { prepare } of evaluators) if (prepare) await forEachBatch(batches, (batch) => prepare(sorted, batch));

    for (const batch of batches) {
      const results = new Map<number, Vector>();
      evaluators.forEach((evaluator, i) => {
        for (const [j, vector] of evaluator.evaluate(sorted, batch).entries())
          results.set(functions[i].columns[j].id, vector);
      });
      const rows = selector.select(all, order + 4 * batch.first, batch.count);
      yield new Chunk(batch.count, (column) => results.get(column.id) ?? rows.column(column));
      if (context.shouldPause) await context.pause();
    }
  });
};
