/** Quern and DuckDB over the same tables, with their values in one spelling. */
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBDateValue, DuckDBDecimalValue, DuckDBInstance, DuckDBTimestampValue } from '@duckdb/node-api';
import { range } from '../../core/collections.ts';
import { type DataFrame, Quern } from '../../dataframe/index.ts';
import type { Mode } from './modes.ts';
import { Random } from './random.ts';
import { type AsOfView, cellsAt, type Database, type GeneratedTable } from './tables.ts';

export interface Engine {
  /** `sibling` is the same query with other values. */
  rows(sql: string, sibling?: string): Promise<string[]>;
  close(): Promise<void>;
}

export interface DuckEngine extends Engine {
  /** Without its range joins, which lose the NULLs of a semi join's rows. It is far slower. */
  rowsByNestedLoops(sql: string): Promise<string[]>;
}

const TIMEOUT = 300_000;
/** After this, Quern's plain mode is the judge. */
const DUCK_TIMEOUT = 20_000;

/** The engines give decimals different scales, and either zero may stand for a group of both. */
function spell(value: unknown, scale?: number): string {
  if (value === null) return 'NULL';
  if (scale !== undefined) return `${(value as bigint) * 10n ** BigInt(8 - scale)}e-8`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function spellDuck(value: unknown): string {
  if (value instanceof DuckDBDecimalValue) return spell(value.value, value.scale);
  if (value instanceof DuckDBTimestampValue) return spell(value.micros);
  return spell(value instanceof DuckDBDateValue ? value.days : value);
}

const objectsOf = (table: GeneratedTable): object[] => range(table.rowCount).map((row) => cellsAt(table, row));

const conversionsOf = ({ columns }: GeneratedTable): string[] =>
  columns.map(({ name, conversion }) => `${conversion} AS ${name}`);

function asOfSql({ left, right, by, direction, allowExactMatches, how }: AsOfView): string {
  const comparison = (direction === 'backward' ? '>' : '<') + (allowExactMatches ? '=' : '');
  const conditions = [...by.map((name) => `l.${name} = r.${name}`), `l.k ${comparison} r.since`];
  return `SELECT l.*, found FROM ${left} l ASOF ${how} JOIN (${right}) r ON ${conditions.join(' AND ')}`;
}

/** Also leaves each table in `folder`, as JSON and as Parquet, for the engines that come after it. */
export async function duckEngine({ tables, asOf }: Database, folder: string): Promise<DuckEngine> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', memory_limit: '1GB' });
  const connection = await instance.connect();
  // With this optimizer on, DuckDB takes `-x >= NaN` to be true.
  await connection.run("SET disabled_optimizers = 'expression_rewriter'");
  for (const table of tables) {
    const path = join(folder, table.name);
    const lines = objectsOf(table).map((row) => `${JSON.stringify(row)}\n`);
    writeFileSync(`${path}.jsonl`, lines.join(''));
    const cells = `read_ndjson('${path}.jsonl', columns = {${table.columns.map(({ name }) => `${name}: 'VARCHAR'`)}})`;
    await connection.run(`CREATE TABLE ${table.name} AS SELECT ${conversionsOf(table)} FROM ${cells}`);
    await connection.run(
      `COPY ${table.name} TO '${path}.parquet' (ROW_GROUP_SIZE ${Math.max(table.rowCount >> 2, 2048)})`,
    );
  }
  await connection.run(`CREATE TABLE ${asOf.name} AS ${asOfSql(asOf)}`);
  async function rows(sql: string): Promise<string[]> {
    const timer = setTimeout(() => connection.interrupt(), DUCK_TIMEOUT);
    const result = await connection.runAndReadAll(sql).finally(() => clearTimeout(timer));
    return result.getRows().map((row) => row.map(spellDuck).join(' | '));
  }
  return {
    rows,
    async rowsByNestedLoops(sql) {
      await connection.run('SET nested_loop_join_threshold = 1000000000');
      return rows(sql).finally(() => connection.run('RESET nested_loop_join_threshold'));
    },
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/** Statements that store the view `source` with random buckets, orders and projections, in one write or two. */
function layOut({ name, columns }: GeneratedTable, random: Random): string[] {
  const column = () => (random.chance(0.6) ? 'k' : random.pick(columns).name);
  const some = () => [...new Set(random.several(1, 2, column))];
  const order = () => some().map((key) => key + random.pick(['', '', ' DESC']));
  const buckets = () => `INTO ${random.pick([1, 2, 3, 4, 8])} BUCKETS`;
  const layout = random.maybe(
    0.8,
    () => `CLUSTERED BY (${some()}) ${random.maybe(0.7, () => `SORTED BY (${order()})`)} ${buckets()}`,
  );
  const create = `CREATE TABLE ${name} ${layout} AS SELECT * FROM source`;
  const writes = random.chance(0.3)
    ? [`${create} WHERE k % 2 <=> 0`, `INSERT INTO ${name} SELECT * FROM source WHERE NOT k % 2 <=> 0`]
    : [create];
  const projections = random.several(0, 2, (i) => {
    const segments = random.chance(0.5) ? 'UNSEGMENTED' : `SEGMENTED BY HASH(${some()}) ${buckets()}`;
    return `CREATE PROJECTION p${i} ON ${name} (${columns.map((each) => each.name)}) ORDER BY ${order()} ${segments}`;
  });
  return [...writes, ...projections];
}

async function load(quern: Quern, table: GeneratedTable, mode: Mode, folder: string, own: string): Promise<void> {
  const { name, columns } = table;
  const schema = columns.map((column) => `${column.name} STRING`).join(', ');
  const cells =
    mode.storage === 'objects'
      ? quern.createDataFrame(objectsOf(table), schema)
      : quern.read.schema(schema).json(join(folder, `${name}.jsonl`));
  const source = quern.sql(`SELECT ${conversionsOf(table)} FROM ?`, [cells]);
  source.createOrReplaceTempView('source');
  switch (mode.storage) {
    case 'JSON':
    case 'objects':
      return source.createOrReplaceTempView(name);
    case 'cached':
      await quern.execute(`CACHE TABLE ${name} AS TABLE source`);
      return;
    case "DuckDB's Parquet":
      return quern.read.parquet(join(folder, `${name}.parquet`)).createOrReplaceTempView(name);
    case 'Parquet':
      await source.write.parquet(join(own, name));
      return quern.read.parquet(join(own, name)).createOrReplaceTempView(name);
    default:
      for (const statement of layOut(table, new Random(mode.layoutSeed + table.rowCount)))
        await quern.execute(statement);
  }
}

async function rowsOf(frame: Pick<DataFrame, 'collectValues'>): Promise<string[]> {
  const { schema, rows } = await frame.collectValues({ signal: AbortSignal.timeout(TIMEOUT) });
  const scales = schema.map(({ type }) => (type.kind === 'decimal' ? type.scale : undefined));
  return rows.map((row) => row.map((value, i) => spell(value, scales[i])).join(' | '));
}

export async function quernEngine({ tables, asOf }: Database, folder: string, mode: Mode): Promise<Engine> {
  const own = mkdtempSync(join(folder, 'quern-'));
  const quern: Quern = new Quern({
    ...mode.options,
    sharedPaths: [folder],
    ...(mode.storage === 'laid out in a warehouse' && { warehouse: own }),
  });
  for (const table of tables) await load(quern, table, mode, folder, own);
  const { name, left, right, how, by, direction, allowExactMatches } = asOf;
  quern
    .table(left)
    .joinAsOf(quern.sql(right), { on: ['k', 'since'], by, direction, allowExactMatches }, how)
    .createOrReplaceTempView(name);
  const frameOf = (sql: string) => (mode.reuse === 'prepared' ? quern.prepare(sql)() : quern.sql(sql));
  return {
    async rows(sql, sibling = sql) {
      if (mode.reuse) await frameOf(mode.reuse === 'repeated' ? sql : sibling).collectValues();
      return rowsOf(frameOf(sql));
    },
    close: () => quern.close(),
  };
}
