import { isDeepStrictEqual } from 'node:util';
import { analyze } from '../catalyst/analyzer/analyze.ts';
import { threadCostModel } from '../catalyst/cost/cost-model.ts';
import type { QueryContext } from '../catalyst/functions/definition.ts';
import { OPTIMIZER_BATCHES, REQUIRED_BATCHES } from '../catalyst/optimizer/batches.ts';
import { executeBatches } from '../catalyst/optimizer/rule-executor.ts';
import type { PhysicalPlan } from '../catalyst/planner/physical-plan.ts';
import { planQuery } from '../catalyst/planner/planner.ts';
import type { Result } from '../catalyst/plans/nodes.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import { revisionOf, type Table } from '../core/connector/table.ts';
import type { Schema } from '../core/types.ts';
import { type RunOptions, Scheduler } from '../runtime/scheduler/scheduler.ts';
import type { OutputBlock } from '../runtime/scheduler/stage.ts';
import { cachedTable } from '../sources/cached/cached-table.ts';
import type { Settings } from './options.ts';

export interface ActionOptions {
  readonly signal?: AbortSignal | undefined;
}

/** A query at each step on its way to running. */
export interface PlannedQuery {
  readonly schema: Schema;
  readonly analyzed: Result;
  readonly optimized: Result;
  readonly physical: PhysicalPlan;
  readonly context: QueryContext;
}

const schemaOfResult = ({ output }: Result): Schema =>
  output.map(({ name, type, nullable }) => ({ name, type, nullable }));

/** Takes a relation through the analyzer, the optimizer and the planner to the scheduler. */
export class Engine {
  private readonly scheduler: Scheduler;

  constructor(readonly settings: Settings) {
    this.scheduler = new Scheduler(settings);
  }

  async schemaOf(relation: Relation, { signal }: ActionOptions = {}): Promise<Schema> {
    signal?.throwIfAborted();
    return schemaOfResult(await analyze(relation, { ...this.newContext(), signal }));
  }

  async plan(
    relation: Relation,
    { signal }: ActionOptions = {},
    revisions: readonly unknown[] = [],
  ): Promise<PlannedQuery> {
    signal?.throwIfAborted();
    const { optionalRules, threads } = this.settings;
    const context = this.newContext();
    const analyzed = await analyze(relation, { ...context, signal, revisions });
    const batches = optionalRules ? OPTIMIZER_BATCHES : REQUIRED_BATCHES;
    const optimized = executeBatches(analyzed, batches, context, { validate: optionalRules === 'checked' }) as Result;
    return {
      schema: schemaOfResult(analyzed),
      analyzed,
      optimized,
      physical: planQuery(optimized, threadCostModel(threads), context, this.settings),
      context,
    };
  }

  run(
    { physical, context }: PlannedQuery,
    mode: RunOptions['mode'],
    { signal }: ActionOptions = {},
  ): AsyncGenerator<OutputBlock> {
    return this.scheduler.run(physical, { timeZone: context.timeZone, signal, mode });
  }

  /** Plans a query for `use`, which must deliver nothing until it returns, and again whenever a source asks. */
  async attempt<T>(
    relation: Relation,
    options: ActionOptions | undefined,
    use: (query: PlannedQuery) => Promise<T>,
  ): Promise<T> {
    const revisions: unknown[] = [];
    for (;;) {
      try {
        return await use(await this.plan(relation, options, revisions));
      } catch (error) {
        const revision = revisionOf(error);
        if (revision === undefined || revisions.some((earlier) => isDeepStrictEqual(earlier, revision))) throw error;
        revisions.push(revision);
      }
    }
  }

  /** Runs a query, and keeps its rows in memory as a table. */
  async materialize(name: string, relation: Relation, options?: ActionOptions): Promise<Table> {
    return this.attempt(relation, options, async (query) => {
      const blocks: OutputBlock[] = [];
      for await (const block of this.run(query, 'cache', options)) blocks.push(block);
      return cachedTable(name, query.schema, blocks) as Table;
    });
  }

  close(): Promise<void> {
    return this.scheduler.close();
  }

  private newContext(): QueryContext {
    return { timeZone: this.settings.timeZone, now: BigInt(Date.now()) * 1000n };
  }
}
