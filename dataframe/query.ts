import type { Table as ArrowTable } from 'apache-arrow';
import type { Observable } from 'rxjs';
import { jsLiteral } from '../catalyst/syntax/js-literal.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import type { ExplainMode } from '../catalyst/syntax/statements.ts';
import { callTerm, STAR } from '../catalyst/syntax/terms.ts';
import { readBlock } from '../core/columns/block.ts';
import { valueReader } from '../core/columns/values.ts';
import { isSliceOver, nextSlice } from '../core/time-slice.ts';
import type { Schema } from '../core/types.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import type { Value } from '../core/values/value.ts';
import type { QueryProfile } from '../runtime/profile/query-profile.ts';
import { CachedResult } from './engine/cached-result.ts';
import { sealed } from './engine/confinement.ts';
import type { ActionOptions, Engine } from './engine/engine.ts';
import { explain } from './explain/text.ts';
import { DataFrameWriter } from './io/writer.ts';
import type { PlanDiagram, PlanDiagramOptions } from './plan-diagram/plan-diagram.ts';
import { collectColumns, collectRows } from './results/collect.ts';
import { observe, observeEach } from './results/observable.ts';
import { type RowMode, rowAppender } from './results/rows.ts';
import { formatSchema, formatTable } from './results/show.ts';
import { type Update, updatesOf } from './streams/updates.ts';
import type { SessionCatalog } from './tables/catalog.ts';
import { View } from './tables/entries.ts';

export interface Session {
  readonly engine: Engine;
  readonly catalog: SessionCatalog;
}

export interface RowOptions<Mode extends RowMode = RowMode> extends ActionOptions {
  readonly rowMode?: Mode | undefined;
}

export interface ShowOptions extends ActionOptions {
  /** Text is cut at this many characters, unless it is 0. By default 40. */
  readonly truncate?: number | undefined;
}

type RowIn<Mode, Row> = Mode extends 'array' ? Row[keyof Row][] : Row;

type ByColumn<Row> = { [Name in keyof Row]: Row[Name][] };

async function* valueBatches(blocks: ReturnType<Engine['run']>, schema: Schema): AsyncGenerator<Value[][]> {
  for await (const block of blocks) {
    const batch = readBlock(block);
    const readers = schema.map(({ type }, i) => valueReader(batch.column(i), type));
    yield Array.from({ length: batch.rowCount }, (_, row) => readers.map((read) => read(row)));
  }
}

/** The actions of a DataFrame: all that runs a query, and none of what builds one. */
export class Query<Row> {
  private cached: CachedResult | undefined;

  constructor(
    protected readonly session: Session,
    private readonly definition: Relation,
  ) {}

  get relation(): Relation {
    return this.cached?.relation ?? this.definition;
  }

  get write(): DataFrameWriter {
    return new DataFrameWriter(this.session, this.relation);
  }

  collect<Mode extends RowMode = 'object'>(options: RowOptions<Mode> = {}): Promise<RowIn<Mode, Row>[]> {
    const { engine } = this.session;
    return engine.deliver(this.relation, options, (query) => collectRows(engine, query, options));
  }

  /** An array for each column, with the values that rows would have. */
  toColumns(options?: ActionOptions): Promise<ByColumn<Row>> {
    const { engine } = this.session;
    return engine.deliver(this.relation, options, (query) => collectColumns(engine, query, options)) as Promise<
      ByColumn<Row>
    >;
  }

  async toArrow(options?: ActionOptions): Promise<ArrowTable> {
    const { collectArrow } = await import('./results/arrow.ts');
    const { engine } = this.session;
    return engine.deliver(this.relation, options, (query) => collectArrow(engine, query, options));
  }

  /** Each subscription runs the query, and unsubscribing ends it. */
  toObservable<Mode extends RowMode = 'object'>(options: RowOptions<Mode> = {}): Observable<RowIn<Mode, Row>> {
    return observeEach((signal) => this.toBatches({ ...options, signal }), options.signal);
  }

  /** Runs a query over a stream. Each subscription reads the stream's source, and unsubscribing leaves it. */
  updates({ signal }: Pick<ActionOptions, 'signal'> = {}): Observable<Update<Row>> {
    return observe((ended) => updatesOf<Row>(this.session.engine, this.relation, ended), signal);
  }

  /** The rows as arrays of exact values, with their schema. */
  async collectValues(options?: ActionOptions): Promise<{ schema: Schema; rows: Value[][] }> {
    const { engine } = this.session;
    return engine.deliver(this.relation, options, async (query) => {
      const batches: Value[][][] = [];
      for await (const rows of valueBatches(engine.run(query, 'collect', options), query.schema)) batches.push(rows);
      return { schema: query.schema, rows: batches.flat() };
    });
  }

  /** Like `collectValues`, but the query runs only as fast as its batches of rows are taken. */
  streamValues(options?: ActionOptions): Promise<{ schema: Schema; batches: AsyncGenerator<Value[][]> }> {
    return this.session.engine.stream(this.relation, options, valueBatches);
  }

  /** The rows, computed only as fast as they are taken. Leaving the loop ends the query. */
  async *toLocalIterator<Mode extends RowMode = 'object'>(
    options: RowOptions<Mode> = {},
  ): AsyncGenerator<RowIn<Mode, Row>> {
    for await (const rows of this.toBatches(options)) {
      for (const row of rows) {
        if (isSliceOver()) await nextSlice();
        options.signal?.throwIfAborted();
        yield row;
      }
    }
  }

  /** Like `toLocalIterator`, but thousands of rows at a time, which is faster. */
  async *toBatches<Mode extends RowMode = 'object'>(
    options: RowOptions<Mode> = {},
  ): AsyncGenerator<RowIn<Mode, Row>[]> {
    const { engine } = this.session;
    const { schema, batches } = await engine.stream(this.relation, options, (blocks) => blocks);
    const append = rowAppender(schema, options.rowMode ?? 'object', engine.settings);
    for await (const block of batches) {
      const rows: RowIn<Mode, Row>[] = [];
      append(readBlock(block), rows);
      yield rows;
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Row> {
    return this.toLocalIterator();
  }

  take<Mode extends RowMode = 'object'>(count: number, options?: RowOptions<Mode>): Promise<RowIn<Mode, Row>[]> {
    return this.limited(count).collect(options);
  }

  async first<Mode extends RowMode = 'object'>(options?: RowOptions<Mode>): Promise<RowIn<Mode, Row> | undefined> {
    return (await this.take(1, options))[0];
  }

  async count(options?: ActionOptions): Promise<number> {
    const counting: Relation = { kind: 'select', input: this.relation, items: [callTerm('count', STAR)] };
    const { rows } = await new Query(this.session, counting).collectValues(options);
    return Number(rows[0][0]);
  }

  async isEmpty(options?: ActionOptions): Promise<boolean> {
    return (await this.limited(1).count(options)) === 0;
  }

  /** The first `count` rows as a grid. */
  async showString(count = 20, { truncate = 40, ...options }: ShowOptions = {}): Promise<string> {
    const { schema, rows } = await this.limited(count + 1).collectValues(options);
    const zone = TimeZone.of(this.session.engine.settings.timeZone);
    const table = formatTable(schema, rows.slice(0, count), zone, truncate);
    return rows.length > count ? `${table}\nonly showing the first ${count} rows` : table;
  }

  async show(count?: number, options?: ShowOptions): Promise<void> {
    console.log(await this.showString(count, options));
  }

  schema(options?: ActionOptions): Promise<Schema> {
    return this.session.engine.schemaOf(this.relation, options);
  }

  async printSchema(options?: ActionOptions): Promise<void> {
    console.log(formatSchema(await this.schema(options)));
  }

  async explain(mode: ExplainMode = 'physical', options?: ActionOptions): Promise<string> {
    return explain(this.session.engine, this.relation, mode, options);
  }

  /** Runs the query, drops its rows, and gives what was measured. */
  profile(options?: ActionOptions): Promise<QueryProfile> {
    return this.session.engine.profile(this.relation, options);
  }

  /** Maps which plan the query gets as two selectivities or table sizes vary. */
  async planDiagram(options: PlanDiagramOptions): Promise<PlanDiagram> {
    const { planDiagram } = await import('./plan-diagram/plan-diagram.ts');
    return planDiagram(this.session.engine, this.relation, options);
  }

  /** Keeps the rows in memory from the next action on, for this DataFrame and those that are then made from it. */
  cache(): this {
    this.cached ??= new CachedResult(this.session.engine, this.definition);
    return this;
  }

  unpersist(): this {
    this.cached?.release();
    this.cached = undefined;
    return this;
  }

  createOrReplaceTempView(name: string): void {
    this.session.catalog.put(new View([name], sealed(this.relation, this.session.engine.settings.limits)));
  }

  private limited(count: number): Query<Row> {
    if (count === Number.POSITIVE_INFINITY) return this;
    return new Query(this.session, { kind: 'limit', input: this.relation, count: jsLiteral(count) });
  }
}
