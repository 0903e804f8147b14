import { explainPlan } from '../catalyst/planner/explain.ts';
import { jsLiteral } from '../catalyst/syntax/js-literal.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import { readBlock } from '../core/columns/block.ts';
import { valueReader } from '../core/columns/values.ts';
import type { Schema } from '../core/types.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import { distinctNames, toJsConverter } from '../core/values/to-js.ts';
import type { Value } from '../core/values/value.ts';
import type { SessionCatalog } from './catalog.ts';
import type { ActionOptions, Engine } from './engine.ts';
import { formatTable } from './show.ts';

export interface Session {
  readonly engine: Engine;
  readonly catalog: SessionCatalog;
}

async function* valueBatches(blocks: ReturnType<Engine['run']>, schema: Schema): AsyncGenerator<Value[][]> {
  for await (const block of blocks) {
    const batch = readBlock(block);
    const readers = schema.map(({ type }, i) => valueReader(batch.column(i), type));
    yield Array.from({ length: batch.rowCount }, (_, row) => readers.map((read) => read(row)));
  }
}

/** A query that has not run yet. Building one is cheap and synchronous; its actions are async. */
export class DataFrame {
  constructor(
    private readonly session: Session,
    readonly relation: Relation,
  ) {}

  schema(options?: ActionOptions): Promise<Schema> {
    return this.session.engine.schemaOf(this.relation, options);
  }

  /** The rows as arrays of exact values, with their schema. */
  async collectValues(options?: ActionOptions): Promise<{ schema: Schema; rows: Value[][] }> {
    const { engine } = this.session;
    const query = await engine.plan(this.relation, options);
    const batches: Value[][][] = [];
    for await (const rows of valueBatches(engine.run(query, 'collect', options), query.schema)) batches.push(rows);
    return { schema: query.schema, rows: batches.flat() };
  }

  /** Like `collectValues`, but the query runs only as fast as its batches of rows are taken. */
  async streamValues(options?: ActionOptions): Promise<{ schema: Schema; batches: AsyncGenerator<Value[][]> }> {
    const { engine } = this.session;
    const query = await engine.plan(this.relation, options);
    return { schema: query.schema, batches: valueBatches(engine.run(query, 'stream', options), query.schema) };
  }

  async collect(options: ActionOptions & { rowMode?: 'array' | 'object' } = {}): Promise<unknown[]> {
    const { schema, rows } = await this.collectValues(options);
    const converters = schema.map(({ type }) => toJsConverter(type, this.session.engine.settings));
    const arrays = rows.map((row) => row.map((value, i) => converters[i](value)));
    const names = distinctNames(schema.map(({ name }) => name));
    return options.rowMode === 'array'
      ? arrays
      : arrays.map((row) => Object.fromEntries(row.map((value, i) => [names[i], value])));
  }

  /** The first `count` rows as a grid. Text is cut at `truncate` characters, unless that is 0. */
  async showString(count = 20, { truncate = 40, signal }: ActionOptions & { truncate?: number } = {}): Promise<string> {
    const limited: Relation = Number.isFinite(count)
      ? { kind: 'limit', input: this.relation, count: jsLiteral(count + 1) }
      : this.relation;
    const { schema, rows } = await new DataFrame(this.session, limited).collectValues({ signal });
    const table = formatTable(
      schema,
      rows.slice(0, count),
      TimeZone.of(this.session.engine.settings.timeZone),
      truncate,
    );
    return rows.length > count ? `${table}\nonly showing the first ${count} rows` : table;
  }

  async show(count?: number, options?: ActionOptions & { truncate?: number }): Promise<void> {
    console.log(await this.showString(count, options));
  }

  async explain(mode: 'physical' | 'cost' | 'analyzed' | 'optimized' = 'physical'): Promise<string> {
    const query = await this.session.engine.plan(this.relation);
    return mode === 'physical' || mode === 'cost'
      ? explainPlan(query.physical, { withEstimates: mode === 'cost' })
      : String(query[mode]);
  }

  createOrReplaceTempView(name: string): void {
    this.session.catalog.define([name], this.relation, { replace: true });
  }
}
