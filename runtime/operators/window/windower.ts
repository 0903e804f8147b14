import { type Attribute, columnsIn, define, inputsOf } from '../../../catalyst/expressions/expression.ts';
import { findFunction } from '../../../catalyst/functions/registry.ts';
import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import { ascending } from '../../../catalyst/planner/ordering.ts';
import type { WindowOp } from '../../../catalyst/planner/physical-plan.ts';
import { windowKeyColumns } from '../../../catalyst/plans/window.ts';
import { range } from '../../../core/collections.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { Chunk, Selector } from '../../vectors/chunk.ts';
import { KeySorter } from '../../vectors/key-sorter.ts';
import { Projector } from '../../vectors/projector.ts';
import { RowBuffer } from '../../vectors/row-buffer.ts';
import type { Vector } from '../../vectors/vector.ts';
import { FrameFinder } from './frame-finder.ts';
import { FramedAggregate } from './framed-aggregate.ts';
import { PartitionIds } from './partition-ids.ts';
import { positionalEvaluator } from './positional.ts';
import { type Batch, Runs } from './runs.ts';
import type { Excerpt, SortedRows, WindowEvaluator } from './sorted-rows.ts';

/** Computes a window over rows that are in memory. */
export class Windower {
  readonly rows: RowBuffer;
  readonly ids: PartitionIds | undefined;
  readonly peers: Runs;
  /** The columns that it needs of its input. */
  readonly inputs: readonly Attribute[];
  private readonly sortKey: Attribute;
  private readonly addKey: Projector;
  private readonly sorter: KeySorter;
  private readonly selector: Selector;
  private readonly partitions: Runs;
  private readonly evaluators: readonly WindowEvaluator[];

  constructor(
    private readonly context: TaskContext,
    private readonly op: WindowOp,
    output: readonly Attribute[],
    takesExcerpts = false,
  ) {
    const { orders, functions } = op;
    this.ids = op.partitionBy.length > 0 ? new PartitionIds(context, op.partitionBy) : undefined;
    const partitionBy = this.ids ? [this.ids.column] : [];
    const keys = windowKeyColumns({ partitionBy, orders });
    const sortKey = define('sort_key', sortKeyOf([...partitionBy.map(ascending), ...orders]));
    [this.sortKey, this.addKey] = [sortKey.column, new Projector(context, [sortKey])];
    const computed = new Set(functions.flatMap(({ columns }) => columns.map(({ id }) => id)));
    const used = columnsIn([
      ...output,
      ...orders.map(({ expression }) => expression),
      ...functions.flatMap(({ call }) => inputsOf(call)),
    ]).filter(({ id }) => !computed.has(id));
    this.inputs = columnsIn([...used, ...op.partitionBy]);
    this.rows = new RowBuffer(context, [...used, ...partitionBy, sortKey.column]);
    [this.sorter, this.selector] = [new KeySorter(context.arena), new Selector(context.arena)];
    this.partitions = new Runs(context, partitionBy);
    this.peers = orders.length === 0 ? this.partitions : new Runs(context, keys);
    this.evaluators = functions.map(({ call, columns }): WindowEvaluator => {
      const frames = new FrameFinder(context, call.frame, orders);
      return findFunction(call.name)?.kind === 'window'
        ? positionalEvaluator(context, call, frames)
        : new FramedAggregate(context, call, columns, frames, takesExcerpts);
    });
  }

  get needsSummaries(): boolean {
    return this.evaluators.some(({ summarize }) => summarize);
  }

  /** Empties `rows`, and gives `chunks` as they are to be appended to it. */
  async *keyed(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    this.rows.clear();
    this.ids?.clear();
    for await (const chunk of chunks) yield this.addKey.apply(this.ids?.apply(chunk) ?? chunk);
  }

  load(chunks: AsyncIterable<Chunk>): Promise<void> {
    return this.rows.appendAll(this.keyed(chunks));
  }

  summarize(segment: number): void {
    const [sorted] = this.sort();
    for (const { summarize } of this.evaluators) summarize?.(sorted, segment);
  }

  /** Gives `count` rows in the window's order, with the columns of its functions. */
  async *evaluate(excerpt?: Excerpt, count = this.rows.count): AsyncGenerator<Chunk> {
    if (count === 0) return;
    const { context, evaluators, partitions, peers } = this;
    const all = this.rows.toChunk();
    const [sorted, order] = this.sort(excerpt);
    for (const runs of new Set([partitions, peers])) await this.forEachBatch((batch) => runs.scan(sorted.rows, batch));
    if (excerpt) {
      partitions.extend(excerpt.partition.rowsBefore, excerpt.partition.rowsAfter);
      if (peers !== partitions)
        peers.extend(excerpt.peers.rowsBefore, excerpt.peers.rowsAfter, excerpt.peerGroupsBefore);
    }
    for (const { prepare } of evaluators) if (prepare) await this.forEachBatch((batch) => prepare(sorted, batch));

    for (const batch of this.batches(excerpt?.first ?? 0, count)) {
      const results = new Map<number, Vector>();
      evaluators.forEach((evaluator, i) => {
        for (const [j, vector] of evaluator.evaluate(sorted, batch).entries())
          results.set(this.op.functions[i].columns[j].id, vector);
      });
      const rows = this.selector.select(all, order + 4 * batch.first, batch.count);
      yield new Chunk(batch.count, (column) => results.get(column.id) ?? rows.column(column));
      if (context.shouldPause) await context.pause();
    }
  }

  private sort(excerpt?: Excerpt): [sorted: SortedRows, order: number] {
    const { rows, partitions, peers } = this;
    const order = this.sorter.sort(rows.bufferOf(this.sortKey).vector, rows.count);
    return [{ rows: this.selector.select(rows.toChunk(), order, rows.count), partitions, peers, excerpt }, order];
  }

  private batches(first: number, count: number): Batch[] {
    const { batchSize } = this.context;
    return range(Math.ceil(count / batchSize)).map((i) => ({
      first: first + i * batchSize,
      count: Math.min(batchSize, count - i * batchSize),
    }));
  }

  private async forEachBatch(pass: (batch: Batch) => void): Promise<void> {
    for (const batch of this.batches(0, this.rows.count)) {
      pass(batch);
      if (this.context.shouldPause) await this.context.pause();
    }
  }
}
