/** What every database must do. */
import fc from 'fast-check';
import { type Database, type DatabaseOptions, Quern } from 'quern';
import { checkConnector } from 'quern/testing';
import { KIT_OPTIONS } from '../connectors/sample.ts';
import { printRows } from '../support/rows.ts';
import { queries } from './queries.ts';

export interface Subject {
  open(options?: DatabaseOptions): Database;
  /** Runs statements directly. */
  run(text: string): Promise<unknown>;
  /** The types of `s`, which ignores letter case, and of `m` and `at`. */
  readonly types: { readonly s: string; readonly m: string; readonly at: string };
  readonly hasNaN?: boolean;
}

export const LONG_TABLE_ROWS = 40_000;

const sample = (count: number, hasNaN = false) => `
  SELECT int(id) AS id, element_at(array(1, 2, NULL, 3, 1, -1, 2147483647), int(id % 7) + 1) AS k,
    element_at(array('oak', 'OAK', 'oak ', NULL, '', 'ü', 'u', '～', '😀', '%', '\\'?'), int(id % 11) + 1) AS s,
    element_at(array(0D, 1.5D, NULL, 0.1D, ${hasNaN ? "double('NaN')" : '-1e300'}), int(id % 5) + 1) AS d,
    element_at(array(1.25, NULL, -3.5, 99999999.99), int(id % 4) + 1) AS m,
    element_at(array(DATE'2024-02-29', DATE'1969-12-31', NULL), int(id % 3) + 1) AS day,
    element_at(array(TIMESTAMP'2024-03-31 01:30:00.000001Z', NULL, TIMESTAMP'2024-03-31 01:30:00Z'), int(id / 2) % 3 + 1) AS at,
    nullif(id % 3, 2) = 1 AS flag
  FROM range(${count})`;

export function sharedCases({ open, run, types, hasNaN }: Subject): void {
  const options = { threads: 1, timeZone: 'Europe/Oslo' };
  const [quern, plain] = [new Quern(options), new Quern(options)];
  const answer = async (text: string, engine = quern) => (await printRows(engine.sql(text))).sort();
  const stored = async (name: string) => (await printRows(quern.from(open().table(name)))).sort();
  const planOf = async (text: string, mode = '') =>
    (await printRows(await quern.execute(`EXPLAIN ${mode} ${text}`))).join();

  beforeAll(async () => {
    for (const [name, count] of [
      ['a', 40],
      ['b', 13],
    ] as const) {
      await run(`CREATE TABLE ${name} (id INTEGER PRIMARY KEY, k INTEGER, s ${types.s}, d DOUBLE PRECISION,
        m ${types.m}, day DATE, at ${types.at}, flag BOOLEAN); CREATE INDEX ${name}_s ON ${name} (s)`);
      await quern.sql(sample(count, hasNaN)).write.mode('append').to(open().sink(name));
    }
    await quern
      .sql(`SELECT id, repeat('x', 300) AS pad FROM range(${LONG_TABLE_ROWS})`)
      .write.to(open().sink('lengthy'));
    await quern.attach('db', open());
    await plain.attach('db', open({ pushdown: false }));
  }, 60_000);

  test('reads back what it appended', async () => {
    expect(await answer('SELECT * FROM db.a')).toEqual(await answer(sample(40, hasNaN)));
  });

  test('passes the connector kit', () => checkConnector((each) => each.from(open().table('a')), KIT_OPTIONS));

  test('pushdown changes the answer of no generated query', async () => {
    const property = fc.asyncProperty(queries, async (text) => {
      expect(await answer(text)).toEqual(await answer(text, plain));
    });
    await fc.assert(property, {
      seed: 5,
      numRuns: Number(process.env.QUERN_DATABASE_QUERIES ?? 60),
      endOnFailure: true,
    });
  }, 300_000);

  test.each([
    [
      'a negated filter that is partly pushed',
      "SELECT id FROM db.b WHERE id < 3 AND NOT (k = 1 AND upper(s) = 'OAK')",
      ['1', '2'],
    ],
    ['a negated null-safe filter', 'SELECT k FROM db.b WHERE id < 4 AND NOT (k <=> 3)', ['1', '2', 'NULL']],
    ['a collation that ignores case', "SELECT s FROM db.b WHERE id < 3 AND s <> 'oak'", ['"OAK"', '"oak "']],
    ['a count under a filter', 'SELECT count(*) FROM db.b WHERE id > 9', ['3']],
    ['a limit under a filter', 'SELECT count(*) FROM (SELECT * FROM db.b WHERE id % 13 > 9 LIMIT 2)', ['2']],
    [
      'two scans that differ in their filters',
      'SELECT k FROM db.b WHERE k = 1 GROUP BY k UNION ALL SELECT k FROM db.b WHERE k = 2 GROUP BY k',
      ['1', '2'],
    ],
  ])('is right about %s', async (_, text, rows) => {
    expect(await answer(text)).toEqual(rows);
  });

  test('has the database join, aggregate and rank, with values as parameters', async () => {
    const plan = await planOf("SELECT b.k, sum(a.k) FROM db.a JOIN db.b ON a.k = b.id WHERE a.s = 'oak' GROUP BY 1");
    expect(plan).toMatch(/runs: .*sum\(.* JOIN .*GROUP BY/);
    expect(plan).not.toMatch(/HashAggregate|HashJoin|oak/);
    expect(await planOf('SELECT id FROM db.a ORDER BY k LIMIT 3')).toMatch(
      /\[id\] runs: SELECT .* FROM .*ORDER BY.*LIMIT 3/,
    );
    expect(await planOf('SELECT count(*) FROM db.a', 'ANALYZE')).toMatch(/saved≈[1-9]\d* rows, [1-9][\d,]* B/);
  });

  test('keeps to itself what would differ', async () => {
    expect(await planOf('SELECT sum(d) FROM db.a WHERE k / 2 > 1')).not.toMatch(/runs: .*(sum|\/ )/);
    await expect(answer('SELECT max(int(k) + 1) FROM db.a')).rejects.toMatchObject({ code: 'ARITHMETIC_OVERFLOW' });
  });

  test('makes a table that keeps every digit and byte, whatever its names', async () => {
    const text = `SELECT 9223372036854775807 AS \`a"\`\`?\`, 1234567890123456789012345678.0123456789 AS m, X'00FF' AS x,
      TIMESTAMP_NTZ'9999-12-31 23:59:59.999999' AS t, 0.5F AS f, 7Y AS y, NULL = 1 AS n`;
    await quern.sql(text).write.to(open().sink('odd "name'));
    expect(await stored('odd "name')).toEqual(await answer(text));
  });

  test('honours the save modes, and overwrites its own input', async () => {
    const sink = open().sink('modes');
    const one = quern.sql('SELECT 1 AS n');
    await one.write.to(sink);
    await expect(one.write.to(sink)).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await one.write.mode('ignore').to(sink);
    await one.write.mode('append').to(sink);
    await quern.sql`SELECT n + 1 AS N FROM ${quern.from(open().table('modes'))}`.write.mode('overwrite').to(sink);
    expect(await stored('modes')).toEqual(['2', '2']);
  });

  test('a failed write changes nothing', async () => {
    const before = await stored('b');
    const overwrite = (text: string) => quern.sql(text).write.mode('overwrite').to(open().sink('b'));
    await expect(overwrite('SELECT 1 AS id FROM range(2)')).rejects.toMatchObject({ code: 'DATABASE_FAILED' });
    await expect(overwrite('SELECT 1 AS nope')).rejects.toMatchObject({ code: 'CANNOT_WRITE_TABLE' });
    await expect(overwrite('SELECT 1 DIV (39999 - id) AS k FROM range(40000)')).rejects.toMatchObject({
      code: 'DIVIDE_BY_ZERO',
    });
    expect(await stored('b')).toEqual(before);
  });

  test('finds a table in another letter case, and suggests one that is near', async () => {
    expect(await stored('B')).toHaveLength(13);
    await expect(stored('lenghty')).rejects.toMatchObject({
      code: 'TABLE_OR_VIEW_NOT_FOUND',
      params: { nearest: 'lengthy' },
    });
  });

  test('a scan that is left early holds up no write', async () => {
    for await (const _ of quern.table('db.lengthy')) break;
    await run('ALTER TABLE lengthy ADD COLUMN extra INTEGER');
    expect(await answer('SELECT count(*), count(extra) FROM db.lengthy', plain)).toEqual([`${LONG_TABLE_ROWS} | 0`]);
  });
}
