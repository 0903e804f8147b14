import type { Observable } from 'rxjs';
import type { input } from 'zod/v4/core';
import { parseScript } from '../catalyst/parser/parse.ts';
import type { BoundRelation } from '../catalyst/syntax/relations.ts';
import type { Statement } from '../catalyst/syntax/statements.ts';
import type { RowTable } from '../core/connector/rows.ts';
import type { Source, TableCatalog } from '../core/connector/source.ts';
import type { Table } from '../core/connector/table.ts';
import { defineError } from '../core/errors.ts';
import type { Schema } from '../core/types.ts';
import type { PoolEvent } from '../runtime/cluster/events.ts';
import type { Feed } from '../sources/objects/feed.ts';
import { feedTable } from '../sources/objects/feed-table.ts';
import { objectsTable } from '../sources/objects/objects-table.ts';
import type { Advice, AdviceOptions } from './advisor/advisor.ts';
import { openerOf } from './connectors/open-source.ts';
import { onlyQueries, sealed } from './engine/confinement.ts';
import { type ActionOptions, Engine } from './engine/engine.ts';
import { DataFrame } from './frames/data-frame.ts';
import { DataFrameReader } from './io/reader.ts';
import { UserFunctions } from './javascript/user-functions.ts';
import { type ChildOptions, childSettings, type QuernOptions, settingsOf } from './options.ts';
import { type Parameters, parseWithParameters, templateText } from './parameters.ts';
import type { Session } from './query.ts';
import { observeCalls } from './results/observable.ts';
import { runStatement } from './statements/commands.ts';
import { type StreamOptions, streamTable } from './streams/stream-source.ts';
import { attach } from './tables/attach.ts';
import { bind, SessionCatalog } from './tables/catalog.ts';
import { View } from './tables/entries.ts';
import { useWarehouse } from './tables/keepers.ts';
import type { Frame } from './types/frames.ts';
import type { ColumnsOfObject, DefaultValues, UntypedColumns } from './types/sql-types.ts';
import { type ColumnsOfZod, type SchemaLike, toSchema, type ZodTable } from './types/zod-schema.ts';

const notAQuery = defineError(
  'NOT_A_QUERY',
  () => '`quern.sql` takes queries. Run other statements with `await quern.execute(…)`.',
);

/** The entry point: it holds the views, the cached tables and the threads. */
export class Quern<const V extends QuernOptions = DefaultValues> {
  private readonly session: Session;

  constructor(options?: V & Record<Exclude<keyof V, keyof QuernOptions>, never>) {
    const settings = settingsOf(options ?? {});
    this.session = { engine: new Engine(settings), catalog: new SessionCatalog(settings.files) };
    if (options?.warehouse !== undefined) useWarehouse(options.warehouse, this.session);
  }

  /** Reads files, wherever they are: the `files` option confines only SQL text. */
  get read(): DataFrameReader<UntypedColumns, V> {
    return new DataFrameReader(this.session);
  }

  /** Defines functions in JavaScript, for SQL and for DataFrames. */
  get udf(): UserFunctions<V> {
    return new UserFunctions(this.session);
  }

  /** A query, as a tagged template or as text with `?` or `:name` markers. Parameters are values or DataFrames. */
  sql(template: TemplateStringsArray, ...values: unknown[]): DataFrame<UntypedColumns, V>;
  sql(text: string, parameters?: Parameters): DataFrame<UntypedColumns, V>;
  sql(text: string | TemplateStringsArray, ...values: unknown[]): DataFrame<UntypedColumns, V> {
    const statement =
      typeof text === 'string'
        ? parseWithParameters(text, values[0] as Parameters | undefined)
        : parseWithParameters(templateText(text), values);
    return new DataFrame(this.session, this.bound(statement));
  }

  /** Like `sql`, but the query's runs share their plan. Each reads the views and tables as they are then. */
  prepare(text: string): (parameters?: Parameters) => DataFrame<UntypedColumns, V> {
    return (parameters) =>
      new DataFrame(this.session, { ...this.bound(parseWithParameters(text, parameters)), isPrepared: true });
  }

  /**
   * A Quern with views, functions and settings of its own, which start as copies of this one's. It shares the threads,
   * caches and databases. With `confine` it has only `views`.
   */
  child({
    views = {},
    ...options
  }: ChildOptions & { readonly views?: Readonly<Record<string, Frame<unknown>>> } = {}): Quern<V> {
    const { engine, catalog } = this.session;
    const session = {
      engine: new Engine(childSettings(engine.settings, options), engine),
      catalog: options.confine ? new SessionCatalog([]) : catalog.child(),
    };
    if (!options.confine) session.engine.database = engine.database;
    for (const [name, { relation }] of Object.entries(views))
      session.catalog.put(new View([name], sealed(relation, session.engine.settings.limits)));
    return Object.assign(Object.create(Quern.prototype), { session });
  }

  /** Runs a statement, and gives its result, which for most statements has no rows. */
  async execute(
    text: string,
    options: ActionOptions & { readonly parameters?: Parameters } = {},
  ): Promise<DataFrame<UntypedColumns, V>> {
    const { engine, catalog } = this.session;
    const statement = parseWithParameters(text, options.parameters);
    return new DataFrame(this.session, await runStatement(statement, engine, catalog, options));
  }

  /** Runs statements with semicolons between them. Each runs when its result is asked for. */
  async *executeScript(text: string, options: ActionOptions = {}): AsyncGenerator<DataFrame<UntypedColumns, V>> {
    const { engine, catalog } = this.session;
    for (const statement of parseScript(text)) {
      yield new DataFrame(this.session, await runStatement(statement, engine, catalog, options));
    }
  }

  /**
   * Each action reads an array afresh. Any other source is read once, by the first action, and its rows are kept.
   * Without a schema, the types come from all of the values.
   */
  createDataFrame<Value extends object>(rows: Feed<Value>): DataFrame<ColumnsOfObject<Value>, V>;
  createDataFrame<Z extends ZodTable>(rows: Feed<input<Z>>, schema: Z): DataFrame<ColumnsOfZod<Z>, V>;
  createDataFrame(rows: Feed<object>, schema?: string | Schema): DataFrame<UntypedColumns, V>;
  createDataFrame(rows: Feed<object>, schema?: SchemaLike): unknown {
    const declared = schema === undefined ? undefined : toSchema(schema);
    return this.from(Array.isArray(rows) ? objectsTable(rows, declared) : feedTable(rows, declared));
  }

  /** Events that may never end. A query over them is run by its `updates()`. */
  createStream<Z extends ZodTable>(
    events: Feed<input<Z>>,
    schema: Z,
    options?: StreamOptions<input<Z>>,
  ): DataFrame<ColumnsOfZod<Z>, V>;
  createStream<Event extends object>(
    events: Feed<Event>,
    schema: string | Schema,
    options?: StreamOptions<Event>,
  ): DataFrame<UntypedColumns, V>;
  createStream(events: Feed<object>, schema: SchemaLike, options: StreamOptions<never> = {}): unknown {
    const open = streamTable(events, toSchema(schema), options as StreamOptions);
    return new DataFrame(this.session, { kind: 'source', open });
  }

  /** A table or a view. Dots part a database from its table, unless a temporary view has the whole name. */
  table(name: string): DataFrame<UntypedColumns, V> {
    const parts = this.session.catalog.lookUp([name]) ? [name] : name.split('.');
    return new DataFrame(this.session, bind({ kind: 'table', name: parts }, this.session.catalog.snapshot()));
  }

  /** A DataFrame over a connector's table. */
  from<Z extends ZodTable, Partition>(source: Source<RowTable<Partition, Z>>): DataFrame<ColumnsOfZod<Z>, V>;
  // Each kind has its own signature, as a union gives no types to the parameters of `pushdown` and its like.
  from<Partition>(source: Source<RowTable<Partition>>): DataFrame<UntypedColumns, V>;
  from<Partition>(source: Source<Table<Partition>>): DataFrame<UntypedColumns, V>;
  from<Partition>(source: Source<Table<Partition> | RowTable<Partition>>): DataFrame<UntypedColumns, V>;
  from(source: Source): unknown {
    return new DataFrame(this.session, { kind: 'source', open: openerOf(source) });
  }

  /** Lets queries read the tables that a database has now, as `name.table`. By default those of its own schema. */
  attach(name: string, database: TableCatalog, { schema }: { readonly schema?: string } = {}): Promise<void> {
    return attach(this.session.catalog, name, database, schema);
  }

  /** What happens on the pool from now on: workers that join and go, and each stage and attempt at a task. */
  get poolEvents(): Observable<PoolEvent> {
    return observeCalls(this.session.engine.poolListeners);
  }

  /** Proposes projections, with buckets and orders, that would make these queries of stored tables faster. */
  async advise(queries: readonly Frame<unknown>[], options: AdviceOptions = {}): Promise<Advice> {
    const { advise } = await import('./advisor/advisor.ts');
    return advise(
      this.session,
      queries.map(({ relation }) => relation),
      options,
    );
  }

  /** Stops the threads. It is optional: an idle Quern never keeps the process alive. */
  close(): Promise<void> {
    return this.session.engine.close();
  }

  private bound(statement: Statement): BoundRelation {
    const { engine, catalog } = this.session;
    if (statement.kind !== 'query') throw engine.settings.limits ? onlyQueries({}) : notAQuery({});
    return { kind: 'bound', catalog: catalog.snapshot(), input: statement.query };
  }
}
