import { type Attribute, columnsIn, define, inputsOf } from '../../../catalyst/expressions/expression.ts';
import { findFunction } from '../../../catalyst/functions/registry.ts';
import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import type { WindowOp } from '../../../catalyst/planner/physical-plan.ts';
import { windowKeyColumns } from '../../../catalyst/plans/window.ts';
import { range } from '../../../core/collections.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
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
class Windower {
  private readonly op: WindowOp;
  private readonly ids: PartitionIds | undefined;
  private readonly sortKey: Attribute;
  private readonly addKey: Projector;
  private readonly buffer: RowBuffer;
  private readonly sorter: KeySorter;
  private readonly selector: Selector;
  private readonly partitions: Runs;
  private readonly peers: Runs;
  private readonly evaluators: readonly WindowEvaluator[];

  constructor(
    { op, output }: StageNode<WindowOp>,
    private readonly context: TaskContext,
  ) {
    const { orders, functions } = op;
    this.op = op;
    this.ids = op.partitionBy.length > 0 ? new PartitionIds(context, op.partitionBy) : undefined;
    const partitionBy = this.ids ? [this.ids.column] : [];
    const keys = windowKeyColumns({ partitionBy, orders });
    const grouped = partitionBy.map((expression) => ({ expression, descending: false, nullsFirst: true }));
    const sortKey = define('sort_key', sortKeyOf([...grouped, ...orders]));
    [this.sortKey, this.addKey] = [sortKey.column, new Projector(context, [sortKey])];
    const computed = new Set(functions.flatMap(({ columns }) => columns.map(({ id }) => id)));
    const used = [...output, ...keys, ...functions.flatMap(({ call }) => inputsOf(call)), sortKey.column];
    this.buffer = new RowBuffer(
      context,
      columnsIn(used).filter(({ id }) => !computed.has(id)),
    );
    [this.sorter, this.selector] = [new KeySorter(context.arena), new Selector(context.arena)];
    this.partitions = new Runs(context, partitionBy);
    this.peers = orders.length === 0 ? this.partitions : new Runs(context, keys);
    this.evaluators = functions.map(({ call, columns }) => {
      const frames = new FrameFinder(context, call.frame, orders);
      return findFunction(call.name)?.kind === 'window'
        ? positionalEvaluator(context, call, frames)
        : new FramedAggregate(context, call, columns, frames);
    });
  }

  async *run(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { context, buffer, ids, selector, partitions, peers, evaluators } = this;
    const { batchSize } = context;
    buffer.clear();
    ids?.clear();
    for await (const chunk of chunks) buffer.append(this.addKey.apply(ids?.apply(chunk) ?? chunk));
    const all = buffer.toChunk();
    if (all.count === 0) return;
    const order = this.sorter.sort(buffer.bufferOf(this.sortKey).vector, all.count);
    const sorted: SortedRows = { rows: selector.select(all, order, all.count), partitions, peers };
    const batches = range(Math.ceil(all.count / batchSize)).map((i) => ({
      first: i * batchSize,
      count: Math.min(batchSize, all.count - i * batchSize),
    }));
    for (const runs of new Set([partitions, peers]))
      await this.forEachBatch(batches, (batch) => runs.scan(sorted.rows, batch));
    for (const { prepare } of evaluators)
      if (prepare) await this.forEachBatch(batches, (batch) => prepare(sorted, batch));

    for (const batch of batches) {
      const results = new Map<number, Vector>();
      evaluators.forEach((evaluator, i) => {
        for (const [j, vector] of evaluator.evaluate(sorted, batch).entries())
          results.set(this.op.functions[i].columns[j].id, vector);
      });
      const rows = selector.select(all, order + 4 * batch.first, batch.count);
      yield new Chunk(batch.count, (column) => results.get(column.id) ?? rows.column(column));
      if (context.shouldPause) await context.pause();
    }
  }

  private async forEachBatch(batches: readonly Batch[], pass: (batch: Batch) => void): Promise<void> {
    for (const batch of batches) {
      pass(batch);
      if (this.context.shouldPause) await this.context.pause();
    }
  }
}

export const window: Operator<WindowOp> = (node, [input], context) => {
  const windower = new Windower(node, context);
  return byPartition((partition) => windower.run(input(partition)));
};
