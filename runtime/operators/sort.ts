import { type Attribute, define, type Expression, literal } from '../../catalyst/expressions/expression.ts';
import { anyOf, predicate } from '../../catalyst/expressions/predicates.ts';
import { type SortOrder, sortKeyOf } from '../../catalyst/functions/scalar/sort-key.ts';
import type { SortOp } from '../../catalyst/planner/physical-plan.ts';
import { rememberingFor } from '../../core/collections.ts';
import { valueReader } from '../../core/columns/values.ts';
import { isNested } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import { SortedRuns } from '../exchange/sorted-runs.ts';
import { mustSpill, workingSizeOf } from '../executors/memory-account.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { StageNode } from '../scheduler/stage.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import { KeySorter } from '../vectors/key-sorter.ts';
import { Projector } from '../vectors/projector.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import { RowFilter } from './filter/row-filter.ts';
import { byPartition, type Operator, type Pipeline } from './pipeline.ts';

/** A top-N sorts and trims its rows each time that it holds this many more than it needs. */
const MIN_SURPLUS = 1024;

/** Passes the rows that could still sort before or with one whose first key is `last`. */
function notAfter({ expression, descending, nullsFirst }: SortOrder, last: Value): Expression[] {
  const isNull = predicate('isnull', expression);
  if (last === null) return nullsFirst ? [isNull] : [];
  if (isNested(expression.type)) return [];
  const within = predicate(descending ? '>=' : '<=', expression, literal(last, expression.type));
  return [nullsFirst && expression.nullable ? anyOf([within, isNull]) : within];
}

const keyDefinitionOf = rememberingFor((orders: readonly SortOrder[]) => define('sort_key', sortKeyOf(orders)));

/** A stable sort by keys encoded as bytes. With a limit it is a top-N, which never holds many more rows than it gives. */
class Sorter {
  private readonly limit: number;
  private readonly leading: SortOrder<Attribute>;
  private readonly key: Attribute;
  private readonly columns: readonly Attribute[];
  private readonly addKey: Projector;
  private readonly keySorter: KeySorter;
  private readonly selector: Selector;
  private rows: RowBuffer;
  private spare: RowBuffer;

  constructor(
    { op: { orders, rangeKey, limit }, output }: StageNode<SortOp>,
    private readonly context: TaskContext,
  ) {
    [this.limit, this.leading] = [limit ?? Number.POSITIVE_INFINITY, orders[0]];
    this.key = rangeKey ?? keyDefinitionOf(orders).column;
    this.addKey = new Projector(context, rangeKey ? [] : [keyDefinitionOf(orders)]);
    this.columns = [...output, this.key, ...(limit === undefined ? [] : [orders[0].expression])];
    [this.rows, this.spare] = [new RowBuffer(context, this.columns), new RowBuffer(context, this.columns)];
    [this.keySorter, this.selector] = [new KeySorter(context.arena), new Selector(context.arena)];
  }

  async *sort(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    const { context, limit } = this;
    const { arena, timeZone } = context;
    this.rows.clear();
    let contenders: RowFilter | undefined;
    let runs: SortedRuns | undefined;
    let filterArena = arena.child();
    for await (const chunk of chunks) {
      const kept = contenders ? contenders.apply(chunk) : chunk;
      if (kept.count > 0) this.rows.append(this.addKey.apply(kept));
      if (mustSpill(context.task.settings, workingSizeOf(this.rows), runs !== undefined)) runs = await this.spill(runs);
      if (this.rows.count < limit + Math.max(limit, MIN_SURPLUS) || limit === 0) continue;
      filterArena.dispose();
      filterArena = arena.child();
      contenders = new RowFilter({ arena: filterArena, timeZone }, this.keepTop());
    }
    yield* runs ? this.sortSpilled(await this.spill(runs)) : this.firstRows(limit);
  }

  private async spill(runs = new SortedRuns(this.context, this.columns, this.key)): Promise<SortedRuns> {
    await runs.write(this.rows.toChunk().slices(this.context.batchSize));
    this.rows.release();
    this.spare.release();
    return runs;
  }

  private async *sortSpilled(runs: SortedRuns): AsyncGenerator<Chunk> {
    let wanted = this.limit;
    for (const piece of runs.ranges().flat()) {
      this.rows.clear();
      await this.rows.appendAll(runs.read(piece));
      yield* this.firstRows(wanted);
      wanted -= this.rows.count;
      if (wanted <= 0) break;
    }
    runs.dispose();
  }

  private async *firstRows(limit: number): AsyncGenerator<Chunk> {
    const { context } = this;
    const { batchSize } = context;
    const [all, order] = [this.rows.toChunk(), this.sortRows()];
    const count = Math.min(all.count, limit);
    for (let start = 0; start < count; start += batchSize) {
      yield this.selector.select(all, order + 4 * start, Math.min(batchSize, count - start));
      if (context.shouldPause) await context.pause();
    }
  }

  private sortRows(): number {
    return this.keySorter.sort(this.rows.bufferOf(this.key).vector, this.rows.count);
  }

  /** Gives the conditions that a row must meet to displace one of those that are kept. */
  private keepTop(): Expression[] {
    const { limit, leading } = this;
    this.spare.clear();
    this.spare.append(this.selector.select(this.rows.toChunk(), this.sortRows(), limit));
    [this.rows, this.spare] = [this.spare, this.rows];
    const values = this.rows.bufferOf(leading.expression).toColumn();
    return notAfter(leading, valueReader(values, leading.expression.type)(limit - 1));
  }
}

export const sort: Operator<SortOp> = (node, [input], context) => {
  const sorter = new Sorter(node, context);
  const pipeline: Pipeline = (partitions) => sorter.sort(input(partitions));
  return node.op.rangeKey ? byPartition(pipeline) : pipeline;
};
