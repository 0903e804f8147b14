/** Plans of every kind run whole on Spark, and give what they give here. */
import { Quern } from 'quern';
import { scratchFiles } from '../support/scratch-files.ts';
import { operatorsIn, SPARK_URL } from './support.ts';

const files = scratchFiles('parquet');
const [orders, people] = [files.save(''), files.save('')];
const timeZone = 'America/Los_Angeles';
const local = new Quern({ timeZone });
const remote = new Quern({ timeZone, cluster: SPARK_URL, sharedPaths: [orders, people] });

beforeAll(async () => {
  await local
    .sql(`SELECT id, nullif(id % 5, 4) AS person, CAST(id * 1.25 AS DECIMAL(9,2)) AS total,
      DATE '2024-03-01' + CAST(id AS INT) AS day, timestamp_seconds(1710000000 + id * 20000) AS at,
      if(id % 3 = 0, array(), array(named_struct('item', 'tea', 'n', id))) AS lines, map('k', id) AS tags FROM range(20)`)
    .write.mode('overwrite')
    .parquet(orders);
  await local
    .sql("SELECT * FROM VALUES (0L, 'Åse'), (1, 'bo'), (2, 'Bo'), (7, NULL), (NULL, '😀') AS t(person, name)")
    .write.mode('overwrite')
    .parquet(people);
  for (const quern of [local, remote])
    for (const [name, path] of Object.entries({ orders, people }))
      quern.read.parquet(path).createOrReplaceTempView(name);
});

afterAll(async () => {
  await Promise.all([local.close(), remote.close()]);
  files.remove();
});

const LITERALS = [
  ...['-128Y', '-32768S', '-2147483648', '-9223372036854775808L', "double('-0.0')", "float('NaN')", '1e-320', '0.1F'],
  ...['-0.10', `${'9'.repeat(38)}BD`, "X'00ff'", 'true', 'NULL', "DATE '0001-01-01'", "DATE '+10000-01-01'"],
  ...["TIMESTAMP '1880-11-03 01:30:00.000001'", "TIMESTAMP_NTZ '2024-03-10 02:30:00'", "INTERVAL '-1-2' YEAR TO MONTH"],
  ...[
    "INTERVAL '1:02.5' MINUTE TO SECOND",
    'array()',
    "map(1, array('a', NULL))",
    "named_struct('a `b>', 1, 'c', map())",
  ],
];

const QUERIES: Record<string, string> = {
  literals: `SELECT ${LITERALS.map((text, i) => `${text} AS c${i}`)} FROM orders WHERE id = 1`,
  'nested columns and the time zone': 'SELECT *, hour(at), string(at), tags.k, get(lines, 0).n FROM orders ORDER BY id',
  'outer joins': `SELECT o.id, p.name, q.one FROM (SELECT * FROM orders WHERE id < 6) o
    FULL JOIN (SELECT * FROM people WHERE name <> 'bo') p USING (person)
    RIGHT JOIN (SELECT person, 1 AS one FROM people WHERE person > 0) q ON q.person >= p.person ORDER BY ALL`,
  subqueries: `SELECT name, person IN (SELECT person FROM orders), (SELECT total FROM orders WHERE id = p.person)
    FROM people p WHERE person NOT IN (SELECT person FROM orders WHERE id = 1)
    OR NOT EXISTS (SELECT * FROM orders WHERE id > p.person) ORDER BY name DESC NULLS FIRST`,
  'grouping sets and distinct aggregates': `SELECT person, id % 2, grouping(person), count(DISTINCT day),
    sum(DISTINCT total), avg(total) FILTER (WHERE id > 3), max(lines) FROM orders GROUP BY ROLLUP (person, id % 2) ORDER BY 1, 2, 3`,
  'averages of wide decimals': `SELECT avg(CAST(1e25BD + total AS DECIMAL(33,2))), avg(CAST(-total / 7 AS DECIMAL(30,5)))
    FROM orders GROUP BY id % 3 ORDER BY 1`,
  windows: `SELECT id, rank() OVER (ORDER BY person DESC), lag(person, 1, -1) IGNORE NULLS OVER w, ntile(3) OVER w,
    nth_value(id, 2) OVER w, sum(total) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW),
    count(*) OVER (ORDER BY id DESC RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING), max(id) OVER (PARTITION BY person),
    min(id) OVER (ORDER BY day RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), last(person, true) OVER w,
    min(id) OVER (ORDER BY at RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW)
    FROM orders WINDOW w AS (ORDER BY id) ORDER BY id`,
  'set operations and VALUES': `SELECT person FROM orders EXCEPT ALL SELECT person FROM people
    UNION ALL SELECT col1.a FROM VALUES (struct(struct(9L AS a))) ORDER BY 1`,
  generators: `SELECT id, item, n, pos, key FROM orders LATERAL VIEW OUTER inline(lines) l
    LATERAL VIEW posexplode(tags) t ORDER BY id`,
  'an order under a limit and a filter':
    'SELECT -id FROM (SELECT * FROM orders ORDER BY total DESC LIMIT 9 OFFSET 2) WHERE id % 2 = 0',
  'a long list': `SELECT count(*) FROM orders WHERE id IN (${Array.from({ length: 30 }, (_, i) => 3 * i)})`,
};

test.each(Object.entries(QUERIES))('%s', async (_, text) => {
  expect(operatorsIn(await remote.sql(text).explain())).toEqual(['spark']);
  const expected = await local.sql(text).collectValues();
  expect(expected.rows.length).toBeGreaterThan(0);
  expect((await remote.sql(text).collectValues()).rows).toEqual(expected.rows);
});

// biome-ignore lint/suspicious/noTemplateCurlyInString: Spark has a substitution of its own that looks like this.
const AWKWARD_TEXTS = ["'; DROP TABLE x; --", '\\', "\\'", '${env:HOME}', 'a\0b\n', '\\u0041', ':p ?', '/* 😀', '\\%_'];

test('values stay values', async () => {
  const query = remote.sql`SELECT transform(${AWKWARD_TEXTS}, t -> t || name) AS texts FROM people WHERE person = ${1}`;
  expect(operatorsIn(await query.explain())).toEqual(['spark']);
  expect(await query.collect()).toEqual([{ texts: AWKWARD_TEXTS.map((text) => `${text}bo`) }]);
});

test('a prepared query sends each value', async () => {
  const nameOf = remote.prepare('SELECT name FROM people WHERE person = :person');
  for (const [person, name] of ['Åse', 'bo'].entries()) expect(await nameOf({ person }).collect()).toEqual([{ name }]);
});

test('a JavaScript function runs above Spark, in its order', async () => {
  remote.udf.scalar('shout', { args: ['string'], returns: 'string' }, (text) => `${text}!`);
  const query = remote.sql(`SELECT shout(name) AS name
    FROM (SELECT name FROM orders JOIN people USING (person) GROUP BY name ORDER BY name DESC)`);
  expect(operatorsIn(await query.explain())).toEqual(['Project', 'spark']);
  expect((await query.collect()).map(({ name }) => name)).toEqual(['Åse!', 'bo!', 'Bo!']);
  const filtered = remote.sql("SELECT person FROM people WHERE shout(name) < 'c' AND person > 1");
  expect(await filtered.explain()).toMatch(/runs: .* WHERE .*`person` > 1L/);
  expect(await filtered.collect()).toEqual([{ person: 2 }]);
});

test("the driver's rows are sent if they are few, and kept if they are many", async () => {
  const tiers = remote.createDataFrame([
    { person: 1, tier: 'gold', tags: ['a'] },
    { person: 2, tier: null, tags: [] },
  ]);
  const joined = remote.sql`SELECT name, tier, tags FROM people JOIN ${tiers} USING (person) ORDER BY name`;
  const counted = remote.sql`SELECT count(*) AS n FROM people, ${tiers}`;
  const many = remote.sql('SELECT count(*) AS n FROM people JOIN range(1000000) ON id = person');
  for (const query of [joined, counted]) expect(operatorsIn(await query.explain())).toEqual(['spark']);
  expect(operatorsIn(await many.explain())).toEqual(expect.arrayContaining(['spark', 'Scan']));
  expect(await Promise.all([joined, counted, many].map((query) => query.collect()))).toEqual([
    [
      { name: 'Bo', tier: null, tags: [] },
      { name: 'bo', tier: 'gold', tags: ['a'] },
    ],
    [{ n: 10 }],
    [{ n: 4 }],
  ]);
});

test.each([
  ['SELECT 1 / (id - 3) FROM orders', 'DIVIDE_BY_ZERO'],
  ['SELECT int(name) FROM people', 'CAST_INVALID_INPUT'],
  ['SELECT (SELECT id FROM orders) FROM people', 'SCALAR_SUBQUERY_TOO_MANY_ROWS'],
])('%s fails with %s', async (text, code) => {
  expect(operatorsIn(await remote.sql(text).explain())).toEqual(['spark']);
  await expect(remote.sql(text).collect()).rejects.toMatchObject({ code });
});
