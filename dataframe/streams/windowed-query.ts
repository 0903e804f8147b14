/** A query cut at its aggregate over windows, so that each event is folded in once and then forgotten. */
import { someNode } from '../../catalyst/analyzer/common-tables/stored.ts';
import { type Attribute, literal } from '../../catalyst/expressions/expression.ts';
import { call } from '../../catalyst/functions/call.ts';
import { WINDOW_TYPE } from '../../catalyst/functions/datetime/time-window.ts';
import type { AggregateOp, PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import { aggregateStates } from '../../catalyst/planner/strategies/aggregation.ts';
import { filtered } from '../../catalyst/plans/build.ts';
import type { LogicalPlan } from '../../catalyst/plans/logical-plan.ts';
import { Aggregate, Project, Result, Scan } from '../../catalyst/plans/nodes.ts';
import { sumOf } from '../../core/collections.ts';
import type { Batch } from '../../core/columns/batch.ts';
import { readBlock, writeBlock } from '../../core/columns/block.ts';
import type { Table } from '../../core/connector/table.ts';
import type { Engine, PlannedQuery, RunnableQuery } from '../engine/engine.ts';
import type { OpenWindow } from './open-windows.ts';
import { cannotStream, isWindow } from './stream-plan.ts';

const reads = (plan: LogicalPlan, table: Table): boolean =>
  someNode(plan, (node) => node instanceof Scan && node.args.table === table);

/** The lowest one: the optimizer makes two of an aggregate with DISTINCT. There is none if no event can reach it. */
function windowedAggregate(plan: LogicalPlan, events: Table): Aggregate | undefined {
  const lower = plan.children.map((child) => windowedAggregate(child, events)).find(Boolean);
  if (lower || !(plan instanceof Aggregate)) return lower;
  return plan.args.keys.some(isWindow) && reads(plan, events) ? plan : undefined;
}

function scanOfBatches(columns: readonly Attribute[], batches: readonly Batch[]): Scan {
  const table: Table = {
    name: 'window state',
    schema: columns,
    statistics: { rowCount: sumOf(batches, ({ rowCount }) => rowCount) },
    scan: (request) => batches.map(({ rowCount, column }) => ({ rowCount, column: (i) => column(request.columns[i]) })),
  };
  return new Scan({ table, columns, positions: columns.map((_, i) => i), filters: [] });
}

export class WindowedQuery {
  private readonly aggregate: Aggregate | undefined;

  /** `query` reads `events`, which all lie in one window. */
  constructor(
    private readonly engine: Engine,
    private readonly query: PlannedQuery,
    private readonly events: Table,
  ) {
    this.aggregate = windowedAggregate(query.optimized, events);
  }

  /** The window's states with the events added: a row for each group. */
  async fold({ start, end, states: earlier }: OpenWindow, signal: AbortSignal): Promise<readonly Batch[]> {
    if (!this.aggregate) return earlier;
    const { keys } = this.aggregate.args;
    const { aggregates, columns } = aggregateStates(this.aggregate);
    const run = (phase: AggregateOp['phase'], input: Result): Promise<Batch[]> => {
      const child = this.engine.planOptimized(input, this.query.context);
      const op: AggregateOp = { kind: 'HashAggregate', phase, keys, aggregates };
      return this.keep({ op, children: [child], output: columns, estimatedRows: child.estimatedRows }, signal);
    };
    // Sliding windows overlap, so the events also give rows of other windows.
    const isOwn = call('=', keys.find(isWindow) as Attribute, literal([start, end], WINDOW_TYPE));
    const rows = filtered(this.aggregate.child, [isOwn]);
    const added = await run('partial', new Result({ columns: this.aggregate.references }, rows));
    return run('final', new Result({ columns }, scanOfBatches(columns, [...earlier, ...added])));
  }

  /** The rest of the query, over a window's states. */
  over(states: readonly Batch[]): RunnableQuery {
    const optimized = this.query.optimized.transformDown((node) => {
      if (node !== this.aggregate) return node;
      const { columns, results } = aggregateStates(this.aggregate);
      const scan = scanOfBatches(columns, states);
      return results.length === 0 ? scan : new Project({ definitions: results }, scan);
    });
    if (reads(optimized, this.events)) throw cannotStream({ reason: 'a subquery needs its aggregates a second time' });
    return { ...this.query, physical: this.engine.planOptimized(optimized as Result, this.query.context) };
  }

  /** Copies the rows, since the engine's blocks last only until the next. */
  private async keep(physical: PhysicalPlan, signal: AbortSignal): Promise<Batch[]> {
    const batches: Batch[] = [];
    for await (const block of this.engine.run({ ...this.query, physical }, 'collect', { signal })) {
      const batch = readBlock(block);
      const columns = physical.output.map((_, i) => batch.column(i));
      batches.push(readBlock(writeBlock(block.rowCount, columns, (size) => new Uint8Array(size))));
    }
    return batches;
  }
}
