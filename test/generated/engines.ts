/** Quern and DuckDB behind one interface, with their values in one spelling. */
import { DuckDBDateValue, DuckDBDecimalValue, DuckDBInstance } from '@duckdb/node-api';
import { Quern, type QuernOptions } from 'quern';
import { schemaOf, Text } from '../../core/types.ts';
import type { GeneratedTable } from './tables.ts';

export interface Engine {
  load(table: GeneratedTable): Promise<void>;
  rows(sql: string): Promise<string[]>;
  close(): Promise<void>;
}

/** The engines give decimals different scales, and either zero may stand for a group of both. */
function spell(value: unknown, scale?: number): string {
  if (value === null) return 'NULL';
  if (scale !== undefined) return `${(value as bigint) * 10n ** BigInt(8 - scale)}e-8`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function spellDuck(value: unknown): string {
  if (value instanceof DuckDBDecimalValue) return spell(value.value, value.scale);
  return spell(value instanceof DuckDBDateValue ? value.days : value);
}

const converted = ({ columns }: GeneratedTable): string =>
  `SELECT ${columns.map(({ name, conversion }) => `${conversion} AS ${name}`)} FROM cells`;

export function quernEngine(options: QuernOptions): Engine {
  const quern = new Quern(options);
  return {
    async load(table) {
      const rows = Array.from({ length: table.rowCount }, (_, row) =>
        Object.fromEntries(table.columns.map(({ name, cells }) => [name, cells[row]])),
      );
      const schema = schemaOf(Object.fromEntries(table.columns.map(({ name }) => [name, Text])));
      quern.createDataFrame(rows, schema).createOrReplaceTempView('cells');
      await quern.execute(`CACHE TABLE ${table.name} AS ${converted(table)}`);
    },
    async rows(sql) {
      const { schema, rows } = await quern.sql(sql).collectValues({ signal: AbortSignal.timeout(20_000) });
      const scales = schema.map(({ type }) => (type.kind === 'decimal' ? type.scale : undefined));
      return rows.map((row) => row.map((value, i) => spell(value, scales[i])).join(' | '));
    },
    close: () => quern.close(),
  };
}

export async function duckEngine(): Promise<Engine> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', memory_limit: '1GB' });
  const connection = await instance.connect();
  // With this optimizer on, DuckDB takes `-x >= NaN` to be true.
  await connection.run("SET disabled_optimizers = 'expression_rewriter'");
  return {
    async load(table) {
      await connection.run(`CREATE OR REPLACE TABLE cells (${table.columns.map(({ name }) => `${name} VARCHAR`)})`);
      const appender = await connection.createAppender('cells');
      for (let row = 0; row < table.rowCount; row++) {
        for (const { cells } of table.columns) appender.appendValue(cells[row]);
        appender.endRow();
      }
      appender.closeSync();
      await connection.run(`CREATE TABLE ${table.name} AS ${converted(table)}`);
    },
    async rows(sql) {
      return (await connection.runAndReadAll(sql)).getRows().map((row) => row.map(spellDuck).join(' | '));
    },
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
