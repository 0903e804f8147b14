import { programIn } from '../support/run-program.ts';
import { scratchFolders, sessionOf } from './support.ts';

const warehouse = scratchFolders()();
const quern = programIn('cli');
const advise = (script: string) => quern.run(['advise', '--warehouse', warehouse, '--threads', '2'], script);

test('quern advise prints statements that run, whose projections the queries then take', async () => {
  const run = sessionOf({ warehouse, threads: 2 });
  await run(`CREATE TABLE facts AS SELECT id * 7919 % 400000 k, id % 1000 day, id unused FROM range(400000)`);
  const queries = ['SELECT k, count(*) FROM facts GROUP BY k', 'SELECT k FROM facts WHERE day = 3'];
  const { stdout } = advise(queries.join(';'));
  expect(stdout).toMatch(
    /\(`k`\) ORDER BY `k` SEGMENTED BY HASH\(`k`\)[\s\S]*\(`k`, `day`\) ORDER BY `day` UNSEGMENTED[\s\S]*times as fast/,
  );
  await run(stdout);
  for (const query of queries) expect(await run.quern.sql(query).explain()).toContain('facts projection');
  expect((await run.quern.advise(queries.map((query) => run.quern.sql(query)))).proposals).toEqual([]);
  await run.quern.close();
});

test('quern advise changes nothing', () => {
  expect(advise('DROP TABLE facts').stderr).toContain('only queries');
});
