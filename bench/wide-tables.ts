/** Writes the tables of the wide set. DuckDB writes them, so that their layout does not favour Quern's reader. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance, quotedString } from '@duckdb/node-api';
import { program } from 'commander';
import { positiveInteger } from '../cli/arguments.ts';

const EVENTS_PER_PERSON = 10;

const MACROS = `
  CREATE MACRO pick(i, salt, size) AS (hash(i * 31 + salt) % size)::INT;
  CREATE MACRO scrambled(i) AS (hash(i) >> 1)::BIGINT;
  CREATE MACRO email(i) AS 'user' || i || '@example.' || ['com', 'org', 'net'][i % 3 + 1];
  CREATE MACRO uuid_of(i) AS md5(i::TEXT)::UUID::TEXT;
  CREATE MACRO word(i, salt) AS ['late', 'parcel', 'refund', 'asked', 'for', 'the', 'second', 'invoice', 'was', 'sent',
    'twice', 'address', 'changed', 'by', 'phone', 'urgent', 'café'][pick(i, salt, 17) + 1];`;

const tablesOf = (rows: number, people: number): Record<string, string> => ({
  events: `
    SELECT id, person, scrambled(id) AS ticket, scrambled(person) AS sparse, email(person) AS email, uuid_of(person) AS uuid,
      pick(id, 2, 100) AS small, word(id, 3) AS kind, pick(id, 4, 1000) AS amount, pick(id, 5, 1000000000) / 1e6 AS price,
      floor(pow(pick(id, 6, 1000000) / 1e6, 12) * ${people})::INT AS skewed,
      CASE WHEN pick(id, 7, 10) = 0 THEN person END AS rare,
      DATE '2020-01-01' + pick(id, 8, 2000) AS day,
      TIMESTAMP '2020-01-01' + to_seconds(pick(id, 9, 100000000)) AS moment,
      concat_ws(' ', word(id, 10), word(id, 11), word(id, 12), word(id, 13), word(id, 14), pick(id, 15, 1000)) AS note,
      { zone: word(id, 16), floor: pick(id, 17, 30) } AS place,
      [pick(id, 18, 50), pick(id, 19, 50), pick(id, 20, 50)][:pick(id, 21, 4)] AS tags
    FROM (SELECT range AS id, pick(range, 1, ${people}) AS person FROM range(${rows}))`,
  people: `
    SELECT id, scrambled(id) AS sparse, email(id) AS email, uuid_of(id) AS uuid, pick(id, 1, 90) AS age,
      'city ' || pick(id, 2, 500) AS city
    FROM (SELECT range::INT AS id FROM range(${people}))`,
  receipts: `
    SELECT scrambled(range * 7919 % ${2 * rows}) AS ticket, pick(range, 22, 1000) AS amount FROM range(${rows})`,
  bands: 'SELECT range AS id, range::DOUBLE AS low, range + 1.5::DOUBLE AS high FROM range(1000)',
});

async function write(folder: string, { rows }: { rows: number }): Promise<void> {
  const duckdb = await (await DuckDBInstance.create(':memory:')).connect();
  mkdirSync(folder, { recursive: true });
  await duckdb.run(MACROS);
  for (const [name, query] of Object.entries(tablesOf(rows, Math.ceil(rows / EVENTS_PER_PERSON)))) {
    await duckdb.run(`COPY (${query}) TO ${quotedString(join(folder, `${name}.parquet`))}`);
  }
}

await program
  .name('npm run bench:wide-tables --')
  .argument('<folder>')
  .option('--rows <count>', 'rows in the largest tables', positiveInteger, 10_000_000)
  .action(write)
  .parseAsync();
