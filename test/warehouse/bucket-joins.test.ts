import fc from 'fast-check';
import { operatorsOf } from '../support/profiles.ts';
import { scratchFolders, sessionOf } from './support.ts';

const newFolder = scratchFolders();
const TYPES = ['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'];

const digestOf = (query: string): string => `SELECT count(*), sum(hash(*)) FROM (${query})`;

test('a merge on 32-bit keys gives what hashing gives, however sparse either side is', async () => {
  const [merging, hashing] = (['merge', 'shuffle_hash'] as const).map((joinMethod) =>
    sessionOf({ joinMethod, batchSize: 50 }),
  );
  const side = fc.record({
    rows: fc.integer({ min: 1, max: 400 }),
    repeats: fc.constantFrom(1, 1, 2, 7),
    kept: fc.constantFrom(100, 100, 90, 50, 5),
    first: fc.integer({ min: -40, max: 40 }),
  });
  const rowsOf = ({ rows, repeats, kept, first }, salt) =>
    `SELECT int((id DIV ${repeats} + ${first}) * 100000) k, id v FROM range(${rows}) WHERE pmod(hash(id, ${salt}), 100) < ${kept}`;
  const holds = async (left, right, type, filter) => {
    const tables = `CREATE OR REPLACE TABLE a SORTED BY (k) AS ${rowsOf(left, 1)};
      CREATE OR REPLACE TABLE b SORTED BY (k) AS ${rowsOf(right, 2)}`;
    const script = `${tables}; ${digestOf(`SELECT * FROM (SELECT * FROM a WHERE ${filter}) a ${type} JOIN b ON a.k = b.k`)}`;
    expect(await merging(script)).toEqual(await hashing(script));
  };
  const filters = fc.constantFrom('true', 'v % 3 > 0');
  await fc.assert(fc.asyncProperty(side, side, fc.constantFrom(...TYPES), filters, holds), { seed: 1, numRuns: 150 });
});

describe("a bucket's keys filter the same bucket of the other side", () => {
  const warehouse = newFolder();
  const plain = sessionOf({ warehouse });
  const inPlainTables = (query: string) => plain(`WITH a AS (TABLE plain_a), b AS (TABLE plain_b) ${digestOf(query)}`);

  beforeAll(() =>
    plain(`CREATE TABLE plain_a AS SELECT nullif(id DIV 3, 77) k, id v FROM range(900000);
      CREATE TABLE plain_b AS SELECT nullif(id, 78) k, id % 100 w, repeat('x', int(id % 50)) || id s FROM range(310000);
      CREATE TABLE a CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS AS TABLE plain_a;
      CREATE TABLE b CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS AS TABLE plain_b`),
  );

  describe.each(['merge', 'shuffle_hash'] as const)('by %s', (joinMethod) => {
    const run = sessionOf({ warehouse, joinMethod });

    test('before the join, and skip the row groups outside their range', async () => {
      const query = 'SELECT v, w FROM a JOIN b USING (k) WHERE w = 3 AND length(s) < 8';
      const operators = operatorsOf((await run.quern.sql(query).profile()).root);
      const rowsOf = (pattern: RegExp) => operators.find(({ description }) => pattern.test(description))?.rows;
      expect(rowsOf(/^Exchange/)).toBeUndefined();
      expect(rowsOf(/IN keys/)).toBe(300);
      expect(rowsOf(/^Scan a/)).toBeLessThan(300_000);
    });

    test.each(TYPES)('and a %s join has the answer of plain tables', async (type) => {
      // The last three leave a bucket with no keys, or with a range of its own.
      for (const kept of ['w = 3', 'w < 95', 'k + 0 = 5', 'k + 0 IN (5, 6, 7, 299990)', 'w > 100 - k % 1']) {
        const few = `(SELECT * FROM b WHERE ${kept}) b`;
        for (const query of [
          `SELECT * FROM a ${type} JOIN ${few} ON a.k = b.k`,
          `SELECT * FROM ${few} ${type} JOIN (SELECT k, sum(v) FROM a GROUP BY k) a ON a.k = b.k`,
        ])
          expect([query, await run(digestOf(query))]).toEqual([query, await inPlainTables(query)]);
      }
    });

    test('unless they have gone to disk', async () => {
      const short = sessionOf({ warehouse, joinMethod, memoryLimit: '16MB' });
      // One bucket of the build side fits in memory, and the other does not.
      const query = `SELECT * FROM a JOIN (SELECT k, repeat(s, 8) FROM b WHERE w = 1 OR w < 70 AND pmod(hash(k), 2) = 1) USING (k)`;
      expect(await short(digestOf(query))).toEqual(await inPlainTables(query));
    });
  });
});
