import fc from 'fast-check';
import { col, countDistinct, desc, lit, Quern, sum, upper, when } from 'quern';
import { z } from 'zod';

const quern = new Quern({ threads: 1, optionalRules: 'checked' });
const a = quern.createDataFrame([{ k: 1 }, { k: 2 }]);
const b = quern.createDataFrame([
  { k: 1, v: 7 },
  { k: 3, v: 8 },
]);
const arrays = (frame) => frame.collect({ rowMode: 'array' });
const failure = (action) =>
  (async () => action())().then(
    () => 'no error',
    (error) => error.code ?? error,
  );

describe('transformations', () => {
  test('columns are added, replaced, renamed in place and dropped', async () => {
    const frame = b
      .withColumns((c) => ({ v: c.v.plus(1), size: when(c.k.gt(1), 'large').otherwise('small') }))
      .withColumn('loud', upper('size'))
      .withColumnRenamed('k', 'key')
      .drop('size', 'absent')
      .filter('key < 3');
    expect(JSON.stringify(await frame.collect())).toBe('[{"key":1,"v":8,"loud":"SMALL"}]');
  });

  test.each([
    ['inner', [[1, 7]]],
    [
      'left',
      [
        [1, 7],
        [2, null],
      ],
    ],
    [
      'right_outer',
      [
        [1, 7],
        [3, 8],
      ],
    ],
    [
      'full',
      [
        [1, 7],
        [2, null],
        [3, 8],
      ],
    ],
    ['semi', [[1]]],
    ['left_anti', [[2]]],
  ])('a %s join by name', async (how, rows) => {
    expect(await arrays(a.join(b, 'k', how).orderBy('k'))).toEqual(rows);
  });

  test('a self-join tells its sides apart, or says that it cannot', async () => {
    expect(await a.join(a, (l, r) => l.k.lt(r.k)).collect()).toEqual([{ k: 1, k_1: 2 }]);
    expect(
      await arrays(
        a
          .alias('l')
          .join(a.alias('r'), col('l.k').lt(col('r.k')))
          .select(col('r.*')),
      ),
    ).toEqual([[2]]);
    expect(await failure(() => a.join(a, col('k').lt(col('k'))).collect())).toBe('AMBIGUOUS_REFERENCE');
    const cached = a.distinct().cache();
    expect(await arrays(cached.join(cached, (l, r) => l.k.lt(r.k)))).toEqual([[1, 2]]);
  });

  test('groups, unions and pages', async () => {
    const all = a.union(a).union(b.select('k'));
    const groups = all
      .groupBy((c) => ({ odd: c.k.mod(2).eq(1) }))
      .agg((c) => ({ total: sum(c.k), kinds: countDistinct(c.k) }));
    expect(await arrays(groups.orderBy(desc('total')))).toEqual([
      [true, 6, 2],
      [false, 4, 1],
    ]);
    expect(
      await all
        .groupBy('k')
        .count()
        .orderBy((c) => c.count.desc())
        .first(),
    ).toEqual({ k: 1, count: 3 });
    expect(await arrays(all.distinct().orderBy('k').offset(1).limit(1))).toEqual([[2]]);
    expect(await all.crossJoin(b).count()).toBe(12);
    expect(await a.filter((c) => c.k.isin([])).first()).toBeUndefined();
  });

  test.each([
    () => a.filter((c) => c.k > 1),
    () => a.filter((c) => c.k === 1),
    () => a.filter((c) => c.k.eq(undefined)),
    () => a.select((c) => ({ ...c })),
    () => a.join(b, 'k', 'sideways'),
  ])('a slip in plain JavaScript is refused (%#)', async (build) => {
    expect(await failure(build)).toBe('INVALID_ARGUMENT');
  });
});

describe('actions', () => {
  test('each action reads the array afresh, unless it is cached', async () => {
    const rows = [{ n: 1 }];
    const frame = quern.createDataFrame(rows).cache();
    const derived = frame.select('n');
    expect(await frame.count()).toBe(1);
    rows.push({ n: 2 });
    expect([await frame.count(), await derived.count()]).toEqual([1, 1]);
    expect([await frame.unpersist().count(), await derived.count()]).toEqual([2, 2]);
  });

  test('leaving an iteration early ends the scan', async () => {
    let state = 'reading';
    const endless = quern.from({
      schema: [{ name: 'n', type: { kind: 'int' }, nullable: false }],
      *scan() {
        try {
          for (;;) yield { rowCount: 1000, column: () => ({ storage: 'i32', values: new Int32Array(1000).fill(4) }) };
        } finally {
          state = 'closed';
        }
      },
    });
    for await (const row of endless) if (row.n === 4) break;
    expect(state).toBe('closed');
  });

  test('every action heeds its signal', async () => {
    const options = { signal: AbortSignal.abort('stop') };
    const actions = [
      a.collect(options),
      a.count(options),
      a.first(options),
      a.showString(1, options),
      a.toLocalIterator(options).next(),
      a.schema(options),
      a.explain('physical', options),
    ];
    expect(await Promise.all(actions.map((action) => failure(() => action)))).toEqual(actions.map(() => 'stop'));
  });

  test('show keeps text from data as text', async () => {
    const frame = quern.createDataFrame([{ 'a\n': '\x1b[2J', n: 5 }, { 'a\n': '東京', n: null }, { n: 1 }]);
    expect((await frame.showString(2)).split('\n')).toEqual([
      '+-----------+------+',
      '| a\\n       |    n |',
      '+-----------+------+',
      '| \\u001b[2J |    5 |',
      '| 東京      | NULL |',
      '+-----------+------+',
      'only showing the first 2 rows',
    ]);
  });
});

describe('values', () => {
  test('a column name is never code or a prototype', async () => {
    const rows = JSON.parse('[{"__proto__": {"x": 1}, "\\"}); throw 1; //": 2, "a.b": 3}]');
    const [row] = await quern
      .createDataFrame(rows)
      .filter((c) => c['a.b'].eq(3))
      .collect();
    expect(Object.entries(row)).toEqual(Object.entries(rows[0]));
  });

  test('integers, decimals and text come back exactly', async () => {
    const integer = fc.oneof(
      fc.bigInt(-300n, 300n),
      fc.bigInt(-(2n ** 54n), 2n ** 54n),
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    );
    const row = fc.record({
      n: fc.option(integer),
      s: fc.option(fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }))),
    });
    const property = fc.asyncProperty(fc.array(row, { maxLength: 5 }), async (rows) => {
      const frame = quern
        .createDataFrame(rows, 'n BIGINT, s STRING')
        .selectExpr('n', 's', 'n * 0.001', 'CAST(n * 0.001 AS STRING)');
      const result = await arrays(frame);
      const exact = (n) => (n !== null && Number.isSafeInteger(Number(n)) ? Number(n) : n);
      expect(result).toEqual(rows.map(({ n, s }, i) => [exact(n), s, result[i][3], result[i][3]]));
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  test('options choose the form of values', async () => {
    const other = new Quern({ threads: 1, bigints: 'always', decimals: 'number', timestamps: 'string' });
    const text = "SELECT 1L, -0.07, DATE '2024-02-29', TIMESTAMP '2024-02-29 10:00:00'";
    expect(await arrays(other.sql(text))).toEqual([[1n, -0.07, '2024-02-29', '2024-02-29T10:00:00Z']]);
    expect(await arrays(quern.sql(text))).toEqual([[1, '-0.07', '2024-02-29', new Date('2024-02-29T10:00:00Z')]]);
  });
});

describe('zod schemas', () => {
  test('give the SQL types, and the form of BIGINT, through later steps', async () => {
    const schema = z.object({
      id: z.bigint(),
      n: z.number().int(),
      day: z.iso.date(),
      price: z.stringFormat('decimal(5,2)', /./),
      note: z.string().optional(),
    });
    const frame = quern.createDataFrame([{ id: 1n, n: 2, day: '2024-01-31', price: '1.5' }], schema);
    expect((await frame.schema()).map(({ type }) => type.kind)).toEqual([
      'bigint',
      'bigint',
      'date',
      'decimal',
      'string',
    ]);
    expect(await arrays(frame.distinct().cache().withColumn('one', lit(1)))).toEqual([
      [1n, 2, '2024-01-31', '1.50', null, 1],
    ]);
    const declared = b.as(z.object({ k: z.bigint() }));
    expect(await arrays(declared.union(declared).groupBy('k').count().orderBy('k').limit(1))).toEqual([[1n, 2]]);
    expect(await arrays(declared.filter('k = 1').join(a, 'k').cache())).toEqual([[1n]]);
  });

  test.each([
    ['SELECT 1 y', z.int(), expect.stringMatching(/^UNRESOLVED_COLUMN/)],
    ["SELECT DATE '2024-01-01' x", z.string(), 'CANNOT_UP_CAST_DATATYPE'],
    ['SELECT 1.5 x', z.int(), 'CANNOT_UP_CAST_DATATYPE'],
    ['VALUES (1), (NULL) t(x)', z.int(), 'NOT_NULL_ASSERT_VIOLATION'],
    ['SELECT nullif(x, 2) x FROM VALUES (1) t(x)', z.int(), 'no error'],
    ['SELECT 9007199254740993 x', z.int(), 'UNSAFE_INTEGER'],
    ['SELECT 9007199254740993 x', z.number(), 'UNSAFE_INTEGER'],
  ])('are checked against %s', async (text, x, code) => {
    expect(await failure(() => quern.sql(text).as(z.object({ x })).collect())).toEqual(code);
  });
});

describe('parameters', () => {
  test('are values and tables, never text', async () => {
    const text = "' OR 1 = 1 --";
    expect(await arrays(quern.sql`SELECT k, ${text} FROM ${b} WHERE k IN (${[3, 4]})`)).toEqual([[3, text]]);
    expect(await arrays(quern.sql`SELECT k FROM ${b} WHERE k IN ${a} AND k NOT IN ${[]}`)).toEqual([[1]]);
    expect(await arrays(quern.sql('SELECT :x + :x, :y', { x: 2, y: null }))).toEqual([[4, null]]);
    expect(await arrays(quern.sql('SELECT k FROM ? ORDER BY ?, k DESC', [a, 1]))).toEqual([[2], [1]]);
  });

  test('must match their markers', async () => {
    expect(await failure(() => quern.sql`SELECT '${1}'`)).toBe('UNUSED_SQL_PARAMETER');
    expect(await failure(() => quern.sql`SELECT ${undefined}`)).toBe('UNBOUND_SQL_PARAMETER');
    expect(await failure(() => quern.sql('SELECT :constructor', {}))).toBe('UNBOUND_SQL_PARAMETER');
  });
});
