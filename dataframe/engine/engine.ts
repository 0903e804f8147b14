import {
  type AnalyzeOptions,
  findSources,
  type OpenSources,
  openSources,
  resolveQuery,
} from '../../catalyst/analyzer/analyze.ts';
import { Analyses } from '../../catalyst/cost/analyses.ts';
import { clusterCostModel } from '../../catalyst/cost/cost-model.ts';
import { analyzerBatches, extendedCosts, optimizerBatches } from '../../catalyst/extensions.ts';
import type { QueryContext } from '../../catalyst/functions/definition.ts';
import { REQUIRED_BATCHES } from '../../catalyst/optimizer/batches.ts';
import { executeBatches, type RuleBatch } from '../../catalyst/optimizer/rule-executor.ts';
import type { RuleChange } from '../../catalyst/optimizer/trace.ts';
import { delegated } from '../../catalyst/planner/delegation.ts';
import { JoinChoices } from '../../catalyst/planner/join-choices.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import { planQuery } from '../../catalyst/planner/planner.ts';
import type { Result } from '../../catalyst/plans/nodes.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { ALL_COLUMNS, type Table, type TableOpener } from '../../core/connector/table.ts';
import type { Schema } from '../../core/types.ts';
import { watched } from '../../core/watchdog.ts';
import { Profiler } from '../../runtime/profile/profiler.ts';
import type { QueryProfile } from '../../runtime/profile/query-profile.ts';
import type { Progress } from '../../runtime/scheduler/progress.ts';
import { type RunOptions, Scheduler } from '../../runtime/scheduler/scheduler.ts';
import type { OutputBlock } from '../../runtime/scheduler/stage.ts';
import { sharedCounter } from '../../runtime/scheduler/task.ts';
import { cachedTable } from '../../sources/cached/cached-table.ts';
import type { Settings } from '../options.ts';
import { PlanCache, type Reuse } from '../plan-cache/plan-cache.ts';
import { Repeats } from '../plan-cache/repeats.ts';
import { type Shape, shapeOf } from '../plan-cache/shape.ts';
import { deadlineFor, limitedRows, withinLimits } from './confinement.ts';
import { OpenTables } from './open-tables.ts';
import { isUnknownName, started, withRevisions } from './revisions.ts';

export interface ActionOptions {
  readonly signal?: AbortSignal | undefined;
  /** Is called as each stage starts, ten times a second while it runs, and at the end. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Has the query measured, and is called once it has given its last row. */
  readonly onProfile?: ((profile: QueryProfile) => void) | undefined;
}

export type CacheOptions = ActionOptions & Pick<RunOptions, 'lease'>;

export interface PlanOptions extends ActionOptions, Pick<AnalyzeOptions, 'given'> {
  /** Shares a plan with queries that differ only in their values and rows. */
  readonly reusesPlan?: boolean;
  /** Keeps the changes of rules and the alternatives to joins. */
  readonly traces?: boolean;
}

export interface RunnableQuery {
  readonly schema: Schema;
  readonly physical: PhysicalPlan;
  readonly context: QueryContext;
  /** In milliseconds. */
  readonly planningTime: number;
  /** Empty unless planning was traced. */
  readonly joins: JoinChoices;
  /** Running the query closes them. Whoever plans one and does not run it must do so. */
  readonly tables?: OpenTables;
}

/** A query at each step on its way to running. */
export interface PlannedQuery extends RunnableQuery {
  /** Before the analyzer rules of extensions. */
  readonly resolved: Result;
  readonly analyzed: Result;
  readonly optimized: Result;
  /** Empty unless planning was traced. */
  readonly changes: readonly RuleChange[];
}

function isPrepared(relation: Relation): boolean {
  let step = relation;
  while (step.kind !== 'bound' && 'input' in step && step.input) step = step.input;
  return step.kind === 'bound' && step.isPrepared === true;
}

const schemaOfResult = ({ output }: Result): Schema =>
  output.map(({ name, type, nullable }) => ({ name, type, nullable }));

/** Takes a relation through the analyzer, the optimizer and the planner to the scheduler. */
export class Engine {
  readonly analyses: Analyses;
  /** What `current_database()` gives. USE changes it, as SET changes the time zone in `settings`. */
  database: string | undefined;
  /** Brings the catalog up to date, before a query's names are looked up. */
  catchUp: (() => Promise<void>) | undefined;
  private readonly scheduler: Scheduler;
  private readonly plans: PlanCache;
  private readonly repeats = new Repeats();
  /** A confined engine counts its memory apart from the others on its threads. */
  private readonly budget: RunOptions['budget'];

  /** With a `parent`, it uses that one's threads, statistics and plans. */
  constructor(
    public settings: Settings,
    private readonly parent?: Engine,
  ) {
    this.scheduler = parent?.scheduler ?? new Scheduler(settings);
    this.analyses = parent?.analyses ?? new Analyses();
    this.plans = parent?.plans ?? new PlanCache();
    this.catchUp = parent?.catchUp;
    const { limits } = settings;
    this.budget = parent?.budget ?? (limits && { memoryLimit: limits.memoryLimit, memoryInUse: sharedCounter() });
  }

  get poolListeners(): Scheduler['poolListeners'] {
    return this.scheduler.poolListeners;
  }

  async schemaOf(relation: Relation, options: ActionOptions = {}): Promise<Schema> {
    if (this.catchUp) await this.catchUp();
    const { schema, tables } = await this.opening(findSources(relation), options, [], (opened, context) => ({
      schema: schemaOfResult(resolveQuery(relation, opened, context, {})),
    }));
    await tables.close();
    return schema;
  }

  /** Opens a query's sources for many plans to be `given`. The caller must close `tables`. */
  async open(relation: Relation, options: ActionOptions): Promise<{ opened: OpenSources; tables: OpenTables }> {
    if (this.catchUp) await this.catchUp();
    return this.opening(findSources(relation), options, [], (opened) => ({ opened }));
  }

  async plan(relation: Relation, options: PlanOptions = {}, revisions: unknown[] = []): Promise<PlannedQuery> {
    if (this.catchUp) await this.catchUp();
    return this.opening(findSources(relation), options, revisions, (opened, context) =>
      this.planOpened(relation, opened, context, options),
    );
  }

  /** Like `plan`, for rows that go to the user: it keeps to the row limit, and may take its plan from the cache. */
  async planResults(of: Relation, options: PlanOptions = {}, revisions: unknown[] = []): Promise<RunnableQuery> {
    const relation = limitedRows(of, this.settings.limits);
    if (options.onProfile) return this.plan(relation, options, revisions);
    if (this.catchUp) await this.catchUp();
    const shape = shapeOf(relation);
    const reuse = this.reuseFor(relation, shape, options);
    return this.opening(shape.sources, options, revisions, (opened, context) => {
      const plan =
        (reuse && this.plans.find(relation, shape, reuse, opened, context, this.planResolved.bind(this))) ||
        this.repeats.find(shape, opened, this.settings, context, (watched) =>
          this.planOpened(relation, opened, watched, options),
        );
      return { schema: plan.schema, physical: plan.physical, context, joins: new JoinChoices() };
    });
  }

  /** The steps of planning that follow the analyzer's. */
  planResolved(resolved: Result, context: QueryContext, options: PlanOptions = {}): Omit<PlannedQuery, 'planningTime'> {
    const { optionalRules, extensions } = this.settings;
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
    const physical = this.planOptimized(optimized, context, traces ? joins : undefined);
    return { schema: schemaOfResult(analyzed), resolved, analyzed, optimized, physical, context, changes, joins };
  }

  /** Those of this machine, or of a pool's workers. */
  get threads(): number {
    return this.scheduler.capacity.threads;
  }

  planOptimized(optimized: Result, context: QueryContext, joins?: JoinChoices): PhysicalPlan {
    const { extensions, clusterHost } = this.settings;
    const query = clusterHost ? delegated(optimized, clusterHost(context.timeZone)) : optimized;
    const { machines, threads, memoryLimit } = this.scheduler.capacity;
    const costs = clusterCostModel(machines, threads / machines, memoryLimit);
    return planQuery(query, extendedCosts(costs, extensions), context, {
      ...this.settings,
      strategies: extensions.flatMap(({ strategies = [] }) => strategies),
      onCandidate: joins?.record,
    });
  }

  async *run(
    { physical, context: { timeZone }, planningTime, joins, tables }: RunnableQuery,
    mode: RunOptions['mode'],
    options: CacheOptions = {},
  ): AsyncGenerator<OutputBlock> {
    const { onProfile, onProgress, lease } = options;
    const { threads, limits } = this.settings;
    const profiler = onProfile && new Profiler(threads);
    const { signal, timeLimit, clear } = deadlineFor(limits, options.signal, planningTime);
    try {
      const blocks = this.scheduler.run(physical, {
        timeZone,
        signal,
        mode,
        profiler,
        onProgress,
        lease,
        timeLimit,
        budget: this.budget,
      });
      yield* limits && (mode === 'collect' || mode === 'stream') ? withinLimits(blocks, limits) : blocks;
    } finally {
      clear();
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
  async drain(query: RunnableQuery, options?: ActionOptions): Promise<number> {
    let rows = 0;
    for await (const { rowCount } of this.run(query, 'collect', options)) rows += rowCount;
    return rows;
  }

  /** Plans a query for `use`, which must deliver nothing until it returns, and again whenever a source asks. */
  attempt<T>(
    relation: Relation,
    options: ActionOptions | undefined,
    use: (query: PlannedQuery) => Promise<T>,
  ): Promise<T> {
    return withRevisions((revisions) => this.plan(relation, options, revisions), use);
  }

  /** Like `attempt`, with `planResults`. */
  deliver<T>(
    relation: Relation,
    options: PlanOptions | undefined,
    use: (query: RunnableQuery) => Promise<T>,
  ): Promise<T> {
    return withRevisions((revisions) => this.planResults(relation, options, revisions), use);
  }

  /** Like `deliver`, for a query that goes on running: it can start again only until `read` gives its first value. */
  stream<T>(
    relation: Relation,
    options: PlanOptions | undefined,
    read: (blocks: AsyncGenerator<OutputBlock>, schema: Schema) => AsyncGenerator<T>,
  ): Promise<{ schema: Schema; batches: AsyncGenerator<T> }> {
    return withRevisions(
      // The run closes the tables, so they are kept from `withRevisions`.
      async (revisions) => ({ query: await this.planResults(relation, options, revisions), tables: undefined }),
      async ({ query }) => {
        const batches = await started(read(this.run(query, 'stream', options), query.schema));
        return { schema: query.schema, batches };
      },
    );
  }

  /** Runs a query, and keeps its rows in memory as a table. */
  async materialize(name: string, relation: Relation, options?: CacheOptions): Promise<Table> {
    return this.attempt(relation, options, (query) => this.keep(name, query, options));
  }

  private async keep(name: string, query: PlannedQuery, options: CacheOptions | undefined): Promise<Table> {
    const blocks: OutputBlock[] = [];
    for await (const block of this.run(query, 'cache', options)) blocks.push(block);
    return cachedTable(name, query.schema, blocks) as Table;
  }

  async close(): Promise<void> {
    if (!this.parent) await this.scheduler.close();
  }

  private reuseFor(relation: Relation, shape: Shape, { reusesPlan }: PlanOptions): Reuse | undefined {
    // Spark is sent values and files, which a general plan leaves open.
    if (this.settings.clusterHost) return undefined;
    const { extensions } = this.settings;
    // The rules of an extension may depend on anything, such as who is asking.
    if (extensions.some(({ analyzerRules, optimizerRules }) => analyzerRules || optimizerRules)) return undefined;
    if (reusesPlan || isPrepared(relation)) return 'prepared';
    return extensions.length === 0 && this.plans.recurs(shape) ? 'recurring' : undefined;
  }

  /** Opens the sources for `plan`, and closes them again if it fails. It may add to the query's `revisions`. */
  private async opening<Plan extends object>(
    sources: Iterable<TableOpener>,
    options: PlanOptions,
    revisions: unknown[],
    plan: (opened: OpenSources, context: QueryContext) => Plan,
  ): Promise<Plan & { planningTime: number; tables: OpenTables }> {
    options.signal?.throwIfAborted();
    const start = performance.now();
    const context = this.newContext();
    const tables = new OpenTables();
    const { signal, timeLimit, clear } = deadlineFor(this.settings.limits, options.signal);
    try {
      await this.scheduler.whenReady(signal);
      const { analyses } = this;
      const opened = await openSources(sources, {
        ...context,
        signal,
        revisions,
        analyses,
        given: options.given,
        materialize: this.materializer(context, options),
        onOpen: tables.add,
      });
      signal?.throwIfAborted();
      return { ...watched(timeLimit, () => plan(opened, context)), planningTime: performance.now() - start, tables };
    } catch (error) {
      await tables.close();
      if (!isUnknownName(error) || !tables.mayHaveMoreColumns || revisions.includes(ALL_COLUMNS)) throw error;
    } finally {
      clear();
    }
    revisions.push(ALL_COLUMNS);
    return this.opening(sources, options, revisions, plan);
  }

  private planOpened(
    relation: Relation,
    opened: OpenSources,
    context: QueryContext,
    options: PlanOptions,
  ): Omit<PlannedQuery, 'planningTime'> {
    const materialize = this.materializer(context, options);
    return this.planResolved(resolveQuery(relation, opened, context, { materialize }), context, options);
  }

  /** Runs the parts of a query whose rows are kept. They share its time limit. */
  private materializer(context: QueryContext, { signal }: PlanOptions): (part: Result) => Promise<Table> {
    const start = performance.now();
    return (part) =>
      this.keep('rows', { ...this.planResolved(part, context), planningTime: performance.now() - start }, { signal });
  }

  private newContext(): QueryContext {
    return { timeZone: this.settings.timeZone, database: this.database, now: BigInt(Date.now()) * 1000n };
  }
}
