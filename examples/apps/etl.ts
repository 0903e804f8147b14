/**
 * An ETL job: cleans a CSV export of orders, converts them to euros, and writes Parquet by month. Orders that cannot be
 * converted are set aside, not dropped. Run it as `node dist/examples/apps/etl.js ORDERS.csv OUT_FOLDER`.
 */
import { join } from 'node:path';
import { Quern } from 'quern';

const [input, output] = process.argv.slice(2);
if (!output) throw new Error('Give a CSV file with the columns id, day, currency and amount, and a folder to write to');

const aborter = new AbortController();
process.once('SIGINT', () => aborter.abort());
const { signal } = aborter;

const quern = new Quern();
const rates = quern.createDataFrame(
  [
    { currency: 'EUR', rate: '1' },
    { currency: 'NOK', rate: '0.0850' },
    { currency: 'SEK', rate: '0.0900' },
  ],
  'currency STRING, rate DECIMAL(8,4)',
);

// As text, so that one bad amount sets aside its order and not the whole file.
const exported = quern.read.csv(input, { inferSchema: false });
const orders = quern.sql`
  SELECT o.*, try_cast(day AS DATE) AS date, round(try_cast(amount AS DECIMAL(14,2)) * rate, 2) AS euros
  FROM (SELECT DISTINCT * FROM ${exported}) o
  LEFT JOIN ${rates} r ON upper(trim(o.currency)) = r.currency`.cache();

const loaded = await orders
  .filter('date IS NOT NULL AND euros IS NOT NULL')
  .selectExpr('id', 'date', 'euros', "date_format(date, 'yyyy-MM') AS month")
  .write.mode('overwrite')
  .option('partitionOverwriteMode', 'dynamic')
  .partitionBy('month')
  .save(join(output, 'orders'), { signal });

const rejected = await orders
  .filter('date IS NULL OR euros IS NULL')
  .drop('date', 'euros')
  .write.mode('overwrite')
  .save(join(output, 'rejected.csv'), { signal });

console.log(`Loaded ${loaded.rowCount} orders, and set aside ${rejected.rowCount}.`);
