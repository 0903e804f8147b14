import { join } from 'node:path';
import type { Quern } from 'quern';
import { scriptedTable } from '../cluster/scripted.ts';
import type { Random } from '../generated/random.ts';

const ORDERS = 160_000;
const CUSTOMERS = 20_000;

/** Gives the rows that are compared. `output` is a folder that it may write. */
export type Workload = (quern: Quern, output: string) => Promise<unknown[]>;

export async function writeTables(quern: Quern, folder: string): Promise<void> {
  await quern
    .sql(
      `SELECT id, pmod(id * 7919, ${CUSTOMERS}) AS customer, nullif(id % 97, 13) AS amount, id % 8 AS part, 'order ' || id AS note FROM range(${ORDERS})`,
    )
    .write.partitionBy('part')
    .parquet(join(folder, 'orders/'));
  await quern
    .sql(`SELECT id, 'city ' || id % 50 AS city FROM range(${CUSTOMERS})`)
    .write.parquet(join(folder, 'customers/'));
}

export async function defineTables(quern: Quern, folder: string): Promise<void> {
  for (const name of ['orders', 'customers']) quern.read.parquet(join(folder, name)).createOrReplaceTempView(name);
  quern.from(scriptedTable(8, 10_000)).createOrReplaceTempView('coins');
  await quern.execute('CACHE LAZY TABLE kept AS SELECT id, customer, amount FROM orders WHERE id % 2 = 0');
}

const query =
  (sql: string): Workload =>
  (quern) =>
    quern.sql(sql).collect({ rowMode: 'array' });

/** Any row that is wrong, missing or doubled changes it. */
const digestOf = (sql: string): string => `SELECT count(*), sum(hash(*)), bit_xor(xxhash64(*)) FROM (${sql})`;

/** Each takes a number that varies it. */
const WORKLOADS: Readonly<Record<string, (n: number) => Workload>> = {
  aggregate: (n) => query(`SELECT customer % ${n + 2} AS k, sum(amount), count(*) FROM orders GROUP BY k ORDER BY k`),
  distinct: (n) => query(`SELECT count(DISTINCT note), count(DISTINCT customer) FROM orders WHERE id > ${n}`),
  broadcast: (n) =>
    query(
      `SELECT city, sum(amount) FROM orders o JOIN customers c ON customer = c.id WHERE o.id > ${n} GROUP BY city ORDER BY city`,
    ),
  shuffle: (n) =>
    query(
      digestOf(`SELECT /*+ SHUFFLE_HASH(b) */ a.id, b.amount FROM orders a FULL JOIN orders b ON a.id = b.id + ${n}`),
    ),
  sort: (n) => query(`SELECT id, amount FROM orders ORDER BY pmod(id * ${n + 1}, 1009), id`),
  window: (n) => query(digestOf(`SELECT id, sum(amount + ${n}) OVER (PARTITION BY customer ORDER BY id) FROM orders`)),
  union: (n) => query(digestOf(`SELECT id FROM orders WHERE amount > ${n % 90} UNION SELECT id * 3 FROM customers`)),
  cached: (n) => query(digestOf(`SELECT customer, sum(amount + ${n}) FROM kept GROUP BY customer`)),
  'random shuffle': () => query(digestOf('SELECT id, count(*) OVER (PARTITION BY coin) > 0 FROM coins')),
  write: (n) => async (quern, output) => {
    await quern
      .sql(`SELECT id, max(amount) + ${n} AS most FROM orders GROUP BY id`)
      .write.mode('overwrite')
      .parquet(output);
    return quern.sql`SELECT count(*), sum(hash(*)) FROM ${quern.read.parquet(output)}`.collect({ rowMode: 'array' });
  },
};

const spilling = (n: number): Workload =>
  query(`
    WITH wide AS (SELECT id, amount, repeat(note, 16) || ${n} AS text FROM orders)
    ${digestOf('SELECT /*+ SHUFFLE_HASH(b) */ a.id, b.amount FROM wide a JOIN wide b USING (text)')}`);

export function pickWorkload(random: Random, mustSpill: boolean): { name: string; workload: Workload } {
  const [name, make] = mustSpill ? ['spilling', spilling] : random.pick(Object.entries(WORKLOADS));
  return { name, workload: make(random.below(1000)) };
}
