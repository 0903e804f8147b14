/**
 * Joins a PostgreSQL table, Parquet files and an array of objects, and shows what each source took over.
 * Run it with `node dist/examples/databases.js postgres://…`. It makes a table of its own there, and drops it again.
 */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { postgres, Quern } from 'quern';

const [url] = process.argv.slice(2);
if (!url) throw new Error('Give the URL of a PostgreSQL database');

const pool = new pg.Pool({ connectionString: url });
const folder = await mkdtemp(join(tmpdir(), 'quern-orders-'));
const table = `quern_example_customers_${process.pid}`;
const quern = new Quern();

try {
  await pool.query(`
    CREATE TABLE ${table} AS
    SELECT id, (ARRAY['NO', 'SE', 'DK', 'FI'])[id % 4 + 1] AS country, md5(id::text) AS note
    FROM generate_series(0, 19999) AS id;
    ANALYZE ${table}`);
  for (const year of [2023, 2024, 2025]) {
    const sales = quern.sql`
      SELECT int(id % 20000) AS customer, int(id % 3) AS product, int(${year}) AS year, id % 100 AS total
      FROM range(50000)`;
    await sales.write.parquet(join(folder, `${year}.parquet`));
  }

  const customers = quern.from(postgres(pool).table(table));
  const orders = quern.read.parquet(folder);
  const products = quern.createDataFrame(['flour', 'bran', 'grits'].map((name, id) => ({ id, name })));

  const revenue = quern.sql`
    SELECT p.name, sum(o.total) AS revenue
    FROM ${orders} o JOIN ${customers} c ON o.customer = c.id JOIN ${products} p ON o.product = p.id
    WHERE c.country = 'NO' AND o.year = 2025
    GROUP BY p.name ORDER BY p.name`;
  await revenue.show();
  console.log(await revenue.explain('analyze'));
} finally {
  await rm(folder, { recursive: true });
  await pool.query(`DROP TABLE IF EXISTS ${table}`).finally(() => pool.end());
}
