/** A cost model: memory is short, so a hash table of over a megabyte is best built a partition at a time. */
import { Quern } from 'quern';
import type { CostModel } from 'quern/catalyst';

const MAX_TABLE_BYTES = 1 << 20;

const thrifty = (base: CostModel): CostModel => ({
  ...base,
  hashTable(table, probes, isPartitioned) {
    const { build, probe } = base.hashTable(table, probes, isPartitioned);
    const isTooLarge = !isPartitioned && table.rows * table.width > MAX_TABLE_BYTES;
    return { build: isTooLarge ? 1000 * build : build, probe };
  },
});

const QUERY = 'SELECT count(*) FROM range(10000000) a JOIN range(200000) b ON a.id = b.id';

for (const [name, extensions] of Object.entries({ default: [], thrifty: [{ costModel: thrifty }] })) {
  const plan = await new Quern({ threads: 2, extensions }).sql(QUERY).explain();
  console.log(`${name}: ${plan.match(/\w+Join/)}`);
}
