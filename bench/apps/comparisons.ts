/** The work that an app gives an engine, from JavaScript values and back to them. */
import { DOUBLE, type DuckDBConnection, DuckDBScalarFunction } from '@duckdb/node-api';
import alasql from 'alasql';
import * as arquero from 'arquero';
import type { Quern } from 'quern';
import { sumOf } from '../../core/collections.ts';
import type { Comparison, Contender } from './figures.ts';

export interface Engines {
  readonly quern: Quern;
  readonly duckdb: DuckDBConnection;
}

interface Sale {
  id: number;
  city: string;
  product: string;
  quantity: number;
  price: number;
  paid: boolean;
}

const SCHEMA = 'id INT, city STRING, product STRING, quantity INT, price DOUBLE, paid BOOLEAN';

/** Prices are quarters, so that sums are exact in any order. */
export const salesOf = (count: number): Sale[] => {
  const [cities, products] = [50, 1000].map((size) => Array.from({ length: size }, (_, i) => `name ${size + i}`));
  return Array.from({ length: count }, (_, id) => ({
    id,
    city: cities[(id * 7) % 50],
    product: products[(id * 13) % 1000],
    quantity: id % 11,
    price: ((id * 31) % 4001) / 4,
    paid: id % 3 === 0,
  }));
};

async function loadDuckDb(duckdb: DuckDBConnection, table: string, sales: readonly Sale[]): Promise<void> {
  await duckdb.run(`CREATE OR REPLACE TABLE ${table} (${SCHEMA})`);
  const appender = await duckdb.createAppender(table);
  for (const { id, city, product, quantity, price, paid } of sales) {
    appender.appendInteger(id);
    appender.appendVarchar(city);
    appender.appendVarchar(product);
    appender.appendInteger(quantity);
    appender.appendDouble(price);
    appender.appendBoolean(paid);
    appender.endRow();
  }
  appender.closeSync();
}

async function loadBoth({ quern, duckdb }: Engines, table: string, sales: readonly Sale[]): Promise<void> {
  await loadDuckDb(duckdb, table, sales);
  quern.createDataFrame(sales, SCHEMA).createOrReplaceTempView(table);
  await quern.execute(`CACHE TABLE ${table}`);
}

const fromDuckDb = async (duckdb: DuckDBConnection, text: string): Promise<unknown> =>
  (await duckdb.runAndReadAll(text)).getRowObjects();

export const grouping = (table: string, least: number | string): string =>
  `SELECT city, sum(price) AS revenue FROM ${table} WHERE price > ${least} GROUP BY city`;

const groupsDigest = (rows: { city: string; revenue: number }[]): string =>
  String(rows.map(({ city, revenue }) => `${city} ${revenue}`).sort());

function byHand(sales: readonly Sale[]): object[] {
  const revenues = new Map<string, number>();
  for (const { city, price } of sales) if (price > 500) revenues.set(city, (revenues.get(city) ?? 0) + price);
  return [...revenues].map(([city, revenue]) => ({ city, revenue }));
}

function overObjects({ quern, duckdb }: Engines, sales: Sale[]): Comparison {
  const withQuern = (schema?: string): Promise<unknown> =>
    quern.sql(grouping('?', 500), [quern.createDataFrame(sales, schema)]).collect();
  const withArquero = (): unknown =>
    arquero
      .from(sales)
      .filter('d.price > 500')
      .groupby('city')
      .rollup({ revenue: arquero.op.sum('price') })
      .objects();
  return {
    work: 'Filter and group objects',
    digest: groupsDigest,
    quern: [
      ['with a schema', () => withQuern(SCHEMA)],
      ['without one', () => withQuern()],
    ],
    peers: [
      ['a loop', () => byHand(sales)],
      ['alasql', () => alasql(grouping('?', 500), [sales])],
      ['arquero', withArquero],
      ['DuckDB', () => loadDuckDb(duckdb, 'loaded', sales).then(() => fromDuckDb(duckdb, grouping('loaded', 500)))],
    ],
  };
}

function sameText({ quern, duckdb }: Engines, name: string, text: string): Pick<Comparison, 'quern' | 'peers'> {
  return {
    quern: [[name, () => quern.sql(text).collect()]],
    peers: [['DuckDB', () => fromDuckDb(duckdb, text)]],
  };
}

function withFunction(engines: Engines): Comparison {
  const taxed = (price: number): number => price * 1.25;
  engines.quern.udf.scalar('taxed', { args: ['double'], returns: 'double' }, taxed);
  engines.duckdb.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: 'taxed',
      parameterTypes: [DOUBLE],
      returnType: DOUBLE,
      mainFunction(_, input, output) {
        const prices = input.getColumnVector(0);
        for (let row = 0; row < input.rowCount; row++) output.setItem(row, taxed(prices.getItem(row) as number));
        output.flush();
      },
    }),
  );
  return {
    work: 'A JavaScript function',
    digest: ([{ total }]: { total: number }[]) => String(total),
    ...sameText(engines, 'numeric', 'SELECT sum(taxed(price)) AS total FROM sales'),
  };
}

async function smallQueries({ quern, duckdb }: Engines): Promise<Comparison> {
  const repeats = 500;
  const withLiterals = (name: string, run: (least: number) => unknown): Contender => {
    let calls = 0;
    return [name, () => run(calls++ % repeats)];
  };
  const prepared = quern.prepare(grouping('small', '?'));
  const statement = await duckdb.prepare(grouping('small', '?'));
  return {
    work: 'A grouped query over 1,000 rows',
    repeats,
    digest: groupsDigest,
    quern: [
      withLiterals('new literals', (least) => quern.sql(grouping('small', least)).collect()),
      withLiterals('prepared', (least) => prepared([least]).collect()),
    ],
    peers: [
      withLiterals('DuckDB', (least) => fromDuckDb(duckdb, grouping('small', least))),
      withLiterals('DuckDB prepared', async (least) => {
        statement.bind([least]);
        return (await statement.runAndReadAll()).getRowObjects();
      }),
    ],
  };
}

/** Each is made when its turn comes, so that the objects of one are garbage by the next. */
export const comparisons = (engines: Engines, rows: number): Record<string, () => Promise<Comparison>> => ({
  objects: async () => overObjects(engines, salesOf(rows)),
  async collect() {
    await loadBoth(engines, 'sales', salesOf(rows));
    return {
      work: 'Collect six columns',
      digest: (sales: Sale[]) => `${sumOf(sales, ({ price }) => price)} ${JSON.stringify(sales.at(-1))}`,
      ...sameText(engines, 'as objects', 'SELECT * FROM sales'),
    };
  },
  async function() {
    await loadBoth(engines, 'sales', salesOf(rows));
    return withFunction(engines);
  },
  async small() {
    await loadBoth(engines, 'small', salesOf(1000));
    return smallQueries(engines);
  },
});
