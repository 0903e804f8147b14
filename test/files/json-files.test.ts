import fc from 'fast-check';
import { Quern } from 'quern';
import { scratchFiles } from '../support/scratch-files.ts';

const quern = new Quern({ threads: 2 });
const { save, remove } = scratchFiles('json');
const read = (text, options = {}) => quern.read.json(save(text), options);
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');

afterAll(async () => {
  await quern.close();
  remove();
});

const ROWS = [
  { id: 1, år: 'a"\n😀', on: true, tags: [[1.5], [], null], at: { x: 1, y: [{ z: 'é' }] } },
  { id: 2, år: null, on: false, tags: null, at: { x: null, y: [] } },
];

test.each([
  ['lines', lines(ROWS)],
  ['lines from Windows', `\ufeff${lines(ROWS).replaceAll('\n', '\r\n\r\n')}\r\n`],
  ['lines in ASCII', lines(ROWS).replace(/[^\n -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)],
  ['an array', JSON.stringify(ROWS)],
  ['a pretty array', JSON.stringify(ROWS, null, 2)],
  ['pretty objects', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
])('reads %s', async (_, text) => {
  expect(await read(text).collect()).toEqual(ROWS);
});

test('keeps long numbers exact, and mixed values as their text', async () => {
  const text = '{"a":1234567890123456789,"b":98765432109876543210,"c":1,"d":null}\n{"c":{"k":[1]},"a":1}';
  expect(await read(text).collect()).toEqual([
    { a: 1234567890123456789n, b: '98765432109876543210', c: '1', d: null },
    { a: 1, b: null, c: '{"k":[1]}', d: null },
  ]);
});

test('widens the schema for whatever comes late, in any partition', async () => {
  const early = lines(
    Array.from({ length: 60_000 }, (_, id) => ({ id, n: 1, s: { a: 1 }, v: null, pad: 'x'.repeat(80) })),
  );
  const last = { id: -1, n: 0.5, s: { a: 2, b: true }, v: [3], pad: '', late: 5 };
  const table = read(`${early}\n${lines([last])}`);
  expect(await table.orderBy('id').limit(1).collect()).toEqual([last]);
  expect(await table.count()).toBe(60_001);
}, 60_000);

test('follows a declared schema', async () => {
  const path = save('{"ID":"7","day":"2025-04-13","m":{"a":[1,2]},"b":"AQI=","other":{}}');
  const [row] = await quern.read.schema('id INT, day DATE, m MAP<STRING, ARRAY<INT>>, b BINARY').json(path).collect();
  expect({ ...row, m: [...row.m], b: [...row.b] }).toEqual({ id: 7, day: '2025-04-13', m: [['a', [1, 2]]], b: [1, 2] });
  await expect(quern.read.schema('day INT').json(path).collect()).rejects.toThrow(/line 1, column 17.*type INT/);
});

test.each([
  ['{"a":1}\n{"a":2,}', /line 2, column 8: expected a key/],
  ['{"a":1}\n{"a":"x\n{"a":3}', /line 2, column 8: expected a closing quote/],
  ['[{"a":1}', /line 2, column 1: expected ',' or '\]', but found the end/],
  ['[1]', /line 1, column 2: expected an object/],
  [`{"a":${'['.repeat(100)}`, /64 levels/],
  [Buffer.from('{"a":"\xe9"}', 'latin1'), /not UTF-8/],
  ['', /Declare a `schema`/],
])('names the fault in %s', async (text, message) => {
  await expect(read(text).collect()).rejects.toThrow(message);
});

test('reads any strings and numbers across windows', async () => {
  const row = fc.record(
    { s: fc.string({ unit: 'binary' }), n: fc.array(fc.double({ min: 1e-9, max: 1e9, noNaN: true })) },
    { noNullPrototype: true },
  );
  const rows = new Array(30).fill(fc.sample(row, { seed: 1, numRuns: 200 })).flat();
  expect(JSON.stringify(await read(JSON.stringify(rows)).collect())).toBe(JSON.stringify(rows));
}, 60_000);

test('fault 20: a key that comes late is kept, and so is a column of NULLs', async () => {
  const rows = [...Array.from({ length: 2000 }, () => ({ a: 1, b: null })), { a: 2, c: 5 }];
  for (const frame of [read(lines(rows)), quern.createDataFrame(rows)]) {
    expect(await frame.where('a = 2').collect()).toEqual([{ a: 2, b: null, c: 5 }]);
  }
});

describe('bad records', () => {
  const text = [
    '{"id":1,"tags":[1]}',
    '{"id":2,"tags":',
    '{"id":3,"tags":[3]}',
    'not JSON',
    '{"id":"five","tags":["five"]}',
    '{\n  "id": 6,\n  "tags": [\n    {"id":60},,\n  ]\n}',
    '{"id":7,"tags":[7,true]}',
    '{"id":8}',
    '{"id":9',
  ].join('\n');
  const DROP = { mode: 'DROPMALFORMED' };

  test('each is either read or rejected, whichever columns are used', async () => {
    const [reader, path] = [quern.read.schema('id INT, tags ARRAY<INT>'), save(text)];
    expect(await reader.json(path, DROP).select('id').toColumns()).toEqual({ id: [1, 3, 8] });
    const rejects = await reader.rejects(path).orderBy('line').toColumns();
    expect([rejects.line, rejects.text[0]]).toEqual([[2, 4, 5, 6, 12, 14], '{"id":2,"tags":']);
  });

  test('a guessed schema widens, and a long file loses nothing', async () => {
    const path = save(`${text}\n{"id":"${'x'.repeat(4000)}"}\n`.repeat(200));
    expect([await quern.read.json(path, DROP).count(), await quern.read.rejects(path).count()]).toEqual([1200, 800]);
  });

  test('in an array they are an error', async () => {
    await expect(read('[{"id":1},\n{"id":]', DROP).count()).rejects.toMatchObject({
      code: 'MALFORMED_RECORD_IN_PARSING',
    });
  });
});

describe('a key that only a late record has', () => {
  const early = Array.from({ length: 3000 }, (_, id) => ({ id, at: { x: 1 } }));
  const late = () => read(lines([...early, { id: -1, at: { x: 1, y: 2 }, tag: 'new' }]));

  test('can be named, as a column, a field or the key of a join', async () => {
    expect(await late().filter("tag = 'new'").select('id').collect()).toEqual([{ id: -1 }]);
    expect(await late().selectExpr('sum(at.y) AS y').collect()).toEqual([{ y: 2 }]);
    expect(
      await late()
        .join(quern.createDataFrame([{ tag: 'new' }]), 'tag')
        .count(),
    ).toBe(1);
    expect(await late().select('tag').schema()).toMatchObject([{ name: 'tag' }]);
  });

  test('is suggested when it is misspelt', async () => {
    await expect(late().select('tagg').collect()).rejects.toThrow('The closest is `tag`');
  });
});
