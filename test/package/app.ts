/** An application, which scripts/check-package.js compiles and bundles outside the checkout. It has no top-level await, as CommonJS has none. */
import assert from 'node:assert/strict';
import { desc, postgres, Quern, type QueryProfile, sum } from 'quern';
import * as catalyst from 'quern/catalyst';
import * as connector from 'quern/connector';
import * as testing from 'quern/testing';

const ORDER_COUNT = 2_000_000;

const quern = new Quern({ threads: 2 });
const customers = quern.createDataFrame([
  { id: 0, city: 'Oslo' },
  { id: 1, city: 'Bergen' },
]);

// @ts-expect-error Types that failed to resolve would let this pass.
export const misspelt = () => customers.groupBy('town');

async function joinOnThreads(compression: string): Promise<void> {
  const orders = quern.sql`SELECT id % 2 AS id, 1 + id % 2 AS total, id % 4 AS shop FROM range(${ORDER_COUNT})`;
  await orders.write.mode('overwrite').options({ compression }).partitionBy('shop').parquet('orders');
  const revenues = quern.read
    .parquet('orders')
    .join(customers, 'id')
    .groupBy('city')
    .agg({ revenue: sum('total') })
    .orderBy(desc('revenue'));
  const profiles: QueryProfile[] = [];
  assert.deepEqual(await revenues.collect({ onProfile: (profile) => profiles.push(profile) }), [
    { city: 'Bergen', revenue: ORDER_COUNT },
    { city: 'Oslo', revenue: ORDER_COUNT / 2 },
  ]);
  assert(
    profiles[0].tasks.some(({ thread }) => thread > 0),
    'No task ran on a thread.',
  );
}

/** These load libraries that no bundler takes in. */
async function useLibraries(): Promise<void> {
  await joinOnThreads('zstd');
  const matches = quern.sql`SELECT regexp_extract('aab', '(a+)+(b|c)', 2) AS letter`;
  assert.deepEqual(await matches.collect(), [{ letter: 'b' }]);
  quern.poolEvents.subscribe().unsubscribe();
}

async function main(): Promise<void> {
  for (const entry of [catalyst, connector, testing]) assert.notDeepEqual(Object.keys(entry), []);
  await joinOnThreads('snappy');
  await assert.rejects(quern.attach('shop', postgres('postgres://localhost/shop')), /npm install pg/);
  if (process.argv[2] === 'alone') await assert.rejects(useLibraries(), /npm install @bokuweb\/zstd-wasm/);
  else await useLibraries();
  console.log('done');
}

void main();
