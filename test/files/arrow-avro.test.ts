import { readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as arrow from 'apache-arrow';
import avro from 'avsc';
import { Quern } from 'quern';
import { damagedCopies } from '../support/damage.ts';
import { scratchFiles } from '../support/scratch-files.ts';

const quern = new Quern({ threads: 2 });
const { save, remove } = scratchFiles('data');

afterAll(async () => {
  await quern.close();
  remove();
});

const EVERY_TYPE = `SELECT id, nullif(id % 2 = 0, id = 3) AS flag, CAST(id AS INT) AS small, xxhash64(id) AS wide, id / 3 AS real,
  CAST(id / 4 AS FLOAT) AS single, CAST(id - 2.5 AS DECIMAL(9,2)) AS price, CAST(-1e25BD * id AS DECIMAL(38,3)) AS huge,
  nullif(concat('é', id), 'é2') AS name, CAST(concat(id) AS BINARY) AS bytes, date_add(DATE'1969-12-30', CAST(id AS INT)) AS day,
  timestamp_micros(id - 2) AS at, if(id = 1, NULL, array(id, NULL)) AS list, map('k', array(id)) AS lookup,
  if(id = 4, NULL, named_struct('a', id, 'b', named_struct('c', 'x'))) AS record FROM range(6)`;

async function written(format, sql, options = {}) {
  const path = `${save('')}.${format}`;
  await quern.sql(sql).write.options(options).save(path);
  return path;
}

describe.each([
  ['arrow', {}],
  ['avro', { compression: 'none' }],
])('%s', (format, options) => {
  test('gives back what was written', async () => {
    const rowsOf = async (frame) => (await frame.collectValues()).rows;
    expect(await rowsOf(quern.read.load(await written(format, EVERY_TYPE)))).toEqual(
      await rowsOf(quern.sql(EVERY_TYPE)),
    );
  });

  test('reads a large file in pieces, each row once', async () => {
    const path = await written(format, "SELECT id, repeat('x', 100) AS padding FROM range(120000)", options);
    const totals = quern.read.load(path).selectExpr('count(*) AS n', 'sum(id) AS total');
    expect(await totals.collect()).toEqual([{ n: 120_000, total: 60_000 * 119_999 }]);
    rmSync(path);
  });

  test('damage gives rows or an error that names the file', async () => {
    const errors = [];
    for (const copy of damagedCopies(readFileSync(await written(format, EVERY_TYPE, options)), 40)) {
      const path = save(copy);
      await quern.read[format](path)
        .collectValues()
        .catch((error) => errors.push(error.message.includes(path) ? 'named' : error.message));
    }
    expect(new Set(errors)).toEqual(new Set(['named']));
  });
});

test('Arrow metadata that claims billions of items is refused at once', async () => {
  const bytes = Buffer.from(arrow.tableToIPC(arrow.tableFromArrays({ id: Int32Array.of(1) }), 'file'));
  const footerStart = bytes.length - 10 - bytes.readInt32LE(bytes.length - 10);
  const reasons = [];
  for (let at = footerStart; at < bytes.length - 12; at += 4) {
    const copy = Buffer.from(bytes);
    copy.writeInt32LE(2 ** 31 - 1, at);
    await quern.read
      .arrow(save(copy))
      .collect()
      .catch(({ params }) => reasons.push(params.reason));
  }
  expect(reasons).toContain('its metadata is damaged');
});

describe('apache-arrow', () => {
  const column = arrow.vectorFromArray;
  const part = new arrow.Table({
    id: column([1n, null, 2n ** 64n - 1n], new arrow.Uint64()),
    flag: column([true, false, null]),
    kind: column(['a', null, 'a']),
    view: column(['short', 'longer than twelve bytes', null], new arrow.Utf8View()),
    at: column([0, -1, null], new arrow.TimestampMillisecond()),
    list: column([[1], null, [2, 3]], new arrow.List(new arrow.Field('item', new arrow.Int16(), true))),
  });
  const ROWS = [
    { id: '1', flag: true, kind: 'a', view: 'short', at: '1970-01-01T00:00:00', list: [1] },
    { id: null, flag: false, kind: null, view: 'longer than twelve bytes', at: '1969-12-31T23:59:59.999', list: null },
    { id: '18446744073709551615', flag: null, kind: 'a', view: null, at: null, list: [2, 3] },
  ];

  test('reads a table of several batches, and a slice of one', async () => {
    expect(await quern.read.arrow(part.concat(part).slice(1, 5)).collect()).toEqual([...ROWS, ...ROWS].slice(1, 5));
  });

  test.each(['file', 'stream'])('reads its %s', async (kind) => {
    expect(await quern.read.arrow(save(arrow.tableToIPC(part.concat(part), kind))).collect()).toEqual([
      ...ROWS,
      ...ROWS,
    ]);
  });

  test('reads around a column of a type that Spark lacks', async () => {
    const frame = quern.read.arrow(new arrow.Table({ n: column([1]), time: column([1], new arrow.TimeSecond()) }));
    expect(await frame.select('n').collect()).toEqual([{ n: 1 }]);
    await expect(frame.collect()).rejects.toThrow(/Time32/);
  });

  test.each(['lz4', 'zstd'])('reads what Polars compressed with %s', async (codec) => {
    const rows = await quern.read
      .arrow(fileURLToPath(new URL(`../fixtures/arrow/${codec}.arrow`, import.meta.url)))
      .collect();
    expect(rows).toEqual(
      Array.from({ length: 50 }, (_, id) => ({ id, name: id % 3 ? `the row numbered ${id}` : null })),
    );
  });
});

describe('avsc', () => {
  async function encoded(fields, rows) {
    const encoder = new avro.streams.BlockEncoder({ type: 'record', name: 'a.Row', fields }, { codec: 'deflate' });
    for (const row of rows) encoder.write(row);
    return save(Buffer.concat(await encoder.end().toArray()));
  }

  test('reads enums, named types, unions and logical types', async () => {
    const fields = [
      { name: 'suit', type: { type: 'enum', name: 'Suit', symbols: ['HEARTS', 'CLUBS'] } },
      { name: 'again', type: ['Suit', 'null'] },
      { name: 'either', type: ['null', 'string', 'int'] },
      { name: 'at', type: { type: 'long', logicalType: 'timestamp-millis' } },
      {
        name: 'price',
        type: { type: 'fixed', name: 'Price', size: 2, logicalType: 'decimal', precision: 4, scale: 1 },
      },
    ];
    const path = await encoded(fields, [
      { suit: 'CLUBS', again: 'HEARTS', either: 7, at: -5, price: Buffer.from([255, 133]) },
    ]);
    expect(await quern.read.avro(path).collect()).toEqual([
      { suit: 'CLUBS', again: 'HEARTS', either: { member0: null, member1: 7 }, at: new Date(-5), price: '-12.3' },
    ]);
  });

  test('refuses a type that holds itself', async () => {
    const path = await encoded([{ name: 'next', type: ['null', 'Row'] }], [{ next: null }]);
    await expect(quern.read.avro(path).collect()).rejects.toThrow(/holds itself/);
  });
});
