import { Quern } from 'quern';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const rowsOf = (text: string) => quern.sql(text).collect({ rowMode: 'array' });

test('small inserts keep their order and their values when their blocks merge', async () => {
  await quern.execute('CREATE TABLE log (id INT, note STRING, price DECIMAL(30, 2), tags ARRAY<INT>)');
  const rows = Array.from({ length: 70 }, (_, id) => [id, id % 3 ? `n${id}` : null, `${id}.50`, [id, null]]);
  for (const [id, note] of rows)
    await quern.execute(`INSERT INTO log VALUES (${id}, ?, ${id}.5, array(${id}, NULL))`, { parameters: [note] });
  expect(await rowsOf('SELECT * FROM log')).toEqual(rows);
  expect(await rowsOf('SELECT id FROM log WHERE id = 41')).toEqual([[41]]);
});

test('a running query keeps its rows, and the next action sees the write', async () => {
  await quern.execute('CREATE TABLE numbers AS SELECT id FROM range(3)');
  const numbers = quern.table('numbers');
  const seen = [];
  for await (const { id } of numbers) {
    seen.push(id);
    await quern.execute('INSERT OVERWRITE numbers VALUES (9)');
  }
  expect(seen).toEqual([0, 1, 2]);
  expect(await numbers.collect()).toEqual([{ id: 9 }]);
});

test('writes that overlap lose no rows', async () => {
  await quern.execute('CREATE TABLE parts (n INT, part INT) PARTITIONED BY (part)');
  await Promise.all(
    [1, 2, 3].map((n) => quern.execute(`INSERT OVERWRITE parts PARTITION (part = ${n}) VALUES (${n})`)),
  );
  expect(await rowsOf('SELECT n FROM parts ORDER BY n')).toEqual([[1], [2], [3]]);
});

test('a cached DataFrame is computed again after a write', async () => {
  await quern.execute('CREATE TABLE growing (n INT)');
  const cached = quern.table('default.growing').cache();
  expect(await cached.count()).toBe(0);
  await quern.execute('INSERT INTO growing VALUES (1)');
  expect(await cached.count()).toBe(1);
});
