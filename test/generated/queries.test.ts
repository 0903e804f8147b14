/** A few seeds of `npm run test:generated`. */
import { programIn } from '../support/run-program.ts';
import { Random } from './random.ts';
import { Round } from './round.ts';
import { shrinkQuery, shrinkRows } from './shrink.ts';
import { randomDatabase } from './tables.ts';

const { run } = programIn('test/generated');

test.each([
  ['small', 1, 40, 10],
  ['medium', 7, 24, 12],
  ['large', 11, 6, 6],
])('queries over %s tables get the right answers', (size, seed, count, perSeed) => {
  const { stdout, stderr, status } = run(
    `--size ${size} --seed ${seed} --count ${count} --per-seed ${perSeed}`.split(' '),
  );
  expect(stdout + stderr).not.toContain('FAILED');
  const [, byDuck] = new RegExp(`0 failures in ${count} queries, judged (\\d+) by DuckDB`).exec(stdout) ?? [];
  // A run in which DuckDB refuses many queries checks little.
  expect(Number(byDuck)).toBeGreaterThan(count / 2);
  expect(status).toBe(0);
});

test('a query shrinks to little more than what makes it fail', async () => {
  const round = new Round(1, 'small', undefined);
  const fails = ({ sql }: { sql: string }) => sql.includes('LEFT JOIN');
  const index = [...Array(60).keys()].find((i) => fails(round.query(i)) && round.query(i).sql.length > 600) as number;
  const shrunk = await shrinkQuery(
    (plainParts) => round.query(index, plainParts),
    async (query) => fails(query),
  );
  expect(shrunk.sql).toContain('LEFT JOIN');
  expect(shrunk.sql.length).toBeLessThan(round.query(index).sql.length / 2);
});

test('tables shrink to the rows that make a query fail', async () => {
  const database = randomDatabase(new Random(1), [30, 500]);
  const key = database.tables[1].columns[0].cells[321];
  const { tables } = await shrinkRows(database, async (candidate) =>
    candidate.tables[1].columns[0].cells.includes(key),
  );
  expect(tables.map(({ columns }) => columns[0].cells)).toEqual([[], [key]]);
});
