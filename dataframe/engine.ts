import { isDeepStrictEqual } from 'node:util';
import { analyze } from '../catalyst/analyzer/analyze.ts';
import { Analyses } from '../catalyst/cost/analyses.ts';
import { threadCostModel } from '../catalyst/cost/cost-model.ts';
import { analyzerBatches, extendedCosts, optimizerBatches } from '../catalyst/extensions.ts';
import type { QueryContext } from '../catalyst/functions/definition.ts';
import { REQUIRED_BATCHES } from '../catalyst/optimizer/batches.ts';
import { executeBatches, type RuleBatch } from '../catalyst/optimizer/rule-executor.ts';
import type { RuleChange } from '../catalyst/optimizer/trace.ts';
import { JoinChoices } from '../catalyst/planner/join-choices.ts';
import type { PhysicalPlan } from '../catalyst/planner/physical-plan.ts';
import { planQuery } from '../catalyst/planner/planner.ts';
import type { Result } from '../catalyst/plans/nodes.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import { revisionOf, type Table } from '../core/connector/table.ts';
import type { Schema } from '../core/types.ts';
import { Profiler } from '../runtime/profile/profiler.ts';
import type { QueryProfile } from '../runtime/profile/query-profile.ts';
import { type RunOptions, Scheduler } from '../runtime/scheduler/scheduler.ts';
import type { OutputBlock } from '../runtime/scheduler/stage.ts';
import { cachedTable } from '../sources/cached/cached-table.ts';
import { OpenTables } from './open-tables.ts';
import type { Settings } from './options.ts';

export interface ActionOptions {
  readonly signal?: AbortSignal | undefined;
  /** Has the query measured, and is called once it has given its last row. */
  readonly onProfile?: ((profile: QueryProfile) => void) | undefined;
}

interface PlanOptions extends ActionOptions {
  /** Keeps the changes of rules and the alternatives to joins. */
  readonly traces?: boolean;
}

/** A query at each step on its way to running. */
export interface PlannedQuery {
  readonly schema: Schema;
  /** Before the analyzer rules of extensions. */
  readonly resolved: Result;
  readonly analyzed: Result;
  readonly optimized: Result;
  readonly physical: PhysicalPlan;
  readonly context: QueryContext;
  /** In milliseconds. */
  readonly planningTime: number;
  /** These two are empty unless planning was traced. */
  readonly changes: readonly RuleChange[];
  readonly joins: JoinChoices;
  /** Running the query closes them. Whoever plans one and does not run it must do so. */
  readonly tables?: OpenTables;
}

const schemaOfResult = ({ output }: Result): Schema =>
  output.map(({ name, type, nullable }) => ({ name, type, nullable }));

/** Takes a relation through the analyzer, the optimizer and the planner to the scheduler. */
export class Engine {
  readonly analyses = new Analyses();
  /** What `current_database()` gives. USE changes it, as SET changes the time zone in `settings`. */
  database: string | undefined;
  private readonly scheduler: Scheduler;

  constructor(public settings: Settings) {
    this.scheduler = new Scheduler(settings);
  }

  async schemaOf(relation: Relation, { signal }: ActionOptions = {}): Promise<Schema> {
    signal?.throwIfAborted();
    const tables = new OpenTables();
    try {
      return schemaOfResult(await analyze(relation, { ...this.newContext(), signal, onOpen: tables.add }));
    } finally {
      await tables.close();
    }
  }

  async plan(relation: Relation, options: PlanOptions = {}, revisions: readonly unknown[] = []): Promise<PlannedQuery> {
    const { signal } = options;
    signal?.throwIfAborted();
    const start = performance.now();
    const context = this.newContext();
    const materialize = (part: Result): Promise<Table> =>
      this.keep('rows', { ...this.planResolved(part, context), planningTime: 0 }, { signal });
    const tables = new OpenTables();
    try {
      const resolved = await analyze(relation, {
        ...context,
        signal,
        revisions,
        materialize,
        analyses: this.analyses,
        onOpen: tables.add,
      });
      return { ...this.planResolved(resolved, context, options), planningTime: performance.now() - start, tables };
    } catch (error) {
      await tables.close();
      throw error;
    }
  }

  /** The steps of planning that follow the analyzer's. */
  planResolved(resolved: Result, context: QueryContext, options: PlanOptions = {}): Omit<PlannedQuery, 'planningTime'> {
    const { optionalRules, threads, extensions } = this.settings;
    const traces = options.traces || options.onProfile !== undefined;
    const changes: RuleChange[] = [];
    const joins = new JoinChoices();
    const rewrite = (plan: Result, batches: readonly RuleBatch[]): Result =>
      executeBatches(plan, batches, context, {
        validate: optionalRules === 'checked',
        onChange: traces ? ({ name }, before, after) => changes.push({ rule: name, before, after }) : undefined,
      }) as Result;
    const analyzed = rewrite(resolved, analyzerBatches(extensions));
    const optimized = rewrite(analyzed, optionalRules ? optimizerBatches(extensions) : REQUIRED_BATCHES);
    const physical = planQuery(
      optimized,
      extendedCosts(threadCostModel(threads, this.settings.memoryLimit), extensions),
      context,
      {
        ...this.settings,
        strategies: extensions.flatMap(({ strategies = [] }) => strategies),
        onCandidate: traces ? joins.record : undefined,
      },
    );
    return { schema: schemaOfResult(analyzed), resolved, analyzed, optimized, physical, context, changes, joins };
  }

  async *run(
    { physical, context, planningTime, joins, tables }: PlannedQuery,
    mode: RunOptions['mode'],
    { signal, onProfile }: ActionOptions = {},
  ): AsyncGenerator<OutputBlock> {
    const profiler = onProfile && new Profiler(this.settings.threads);
    try {
      yield* this.scheduler.run(physical, { timeZone: context.timeZone, signal, mode, profiler });
    } finally {
      await tables?.close();
    }
    if (profiler) onProfile(profiler.finish(planningTime, joins));
  }

  /** Runs a query for its profile alone. */
  async profile(relation: Relation, options?: ActionOptions): Promise<QueryProfile> {
    const profiles: QueryProfile[] = [];
    const profiling: ActionOptions = { ...options, onProfile: (profile) => profiles.push(profile) };
    await this.attempt(relation, profiling, (query) => this.drain(query, profiling));
    return profiles[0];
  }

  /** Runs a query on all threads, and drops its rows. It gives their number. */
  async drain(query: PlannedQuery, options?: ActionOptions): Promise<number> {
    let rows = 0;
    for await (const { rowCount } of this.run(query, 'collect', options)) rows += rowCount;
    return rows;
  }

  /** Plans a query for `use`, which must deliver nothing until it returns, and again whenever a source asks. */
  async attempt<T>(
    relation: Relation,
    options: ActionOptions | undefined,
    use: (query: PlannedQuery) => Promise<T>,
  ): Promise<T> {
    const revisions: unknown[] = [];
    for (;;) {
      let query: PlannedQuery | undefined;
      try {
        query = await this.plan(relation, options, revisions);
        return await use(query);
      } catch (error) {
        const revision = revisionOf(error);
        if (revision === undefined || revisions.some((earlier) => isDeepStrictEqual(earlier, revision))) throw error;
        revisions.push(revision);
      } finally {
        await query?.tables?.close();
      }
    }
  }

  /** Runs a query, and keeps its rows in memory as a table. */
  async materialize(name: string, relation: Relation, options?: ActionOptions): Promise<Table> {
    return this.attempt(relation, options, (query) => this.keep(name, query, options));
  }

  private async keep(name: string, query: PlannedQuery, options: ActionOptions | undefined): Promise<Table> {
    const blocks: OutputBlock[] = [];
    for await (const block of this.run(query, 'cache', options)) blocks.push(block);
    return cachedTable(name, query.schema, blocks) as Table;
  }

  close(): Promise<void> {
    return this.scheduler.close();
  }

  private newContext(): QueryContext {
    return { timeZone: this.settings.timeZone, database: this.database, now: BigInt(Date.now()) * 1000n };
  }
}
