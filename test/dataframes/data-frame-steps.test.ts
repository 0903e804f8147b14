import fc from 'fast-check';
import { col, concatWs, count, dateTrunc, explode, explodeOuter, expr, posexplode, Quern, sum } from 'quern';
import { z } from 'zod';

const quern = new Quern({ threads: 1, optionalRules: 'checked' });
const mixed = quern.sql`SELECT * FROM VALUES ('a', 1, 1.5d, true, date'2024-01-01', 1.25),
  ('b', 2, double('nan'), null, null, null), (null, null, null, false, null, 2.50), ('a', 7, 4d, null, null, null)
  t(s, i, d, b, day, m)`;

const tens = quern.sql`SELECT 10 * id AS k FROM range(1, 3)`;

/** The header, and then the rows, each as one string. */
async function lines(frame) {
  const [schema, rows] = [await frame.schema(), await frame.collect({ rowMode: 'array' })];
  return [schema.map(({ name }) => name), ...rows].map((cells) => cells.map(String).join(' ')).join(' | ');
}
const codeOf = (action) =>
  (async () => action().collect())().then(
    () => 'no error',
    (error) => error.code ?? error,
  );

describe('as Spark 4.1 answers', () => {
  test.each([
    [
      'describe',
      (t) => t.describe('day', 'i'),
      'summary i | count 3 | mean 3.3333333333333335 | stddev 3.2145502536643185 | min 1 | max 7',
    ],
    [
      'summary',
      (t) => t.select('s', 'm', 'b').summary(),
      'summary s m | count 3 2 | mean null 1.875000 | stddev null 0.8838834764831844 | min a 1.25 | 25% null 1.25 | 50% null 1.25 | 75% null 2.5 | max b 2.50',
    ],
    [
      'chosen statistics',
      (t) => t.summary('count_distinct', '10%', 'max'),
      'summary s i d m | count_distinct 2 3 3 2 | 10% null 1 1.5 1.25 | max b 7 NaN 2.50',
    ],
    ['na.drop', (t) => t.na.drop(['d']).select('i'), 'i | 1 | 7'],
    [
      'na.fill',
      (t) => t.na.fill(2.7).select('s', 'i', 'd', 'm'),
      's i d m | a 1 1.5 1.25 | b 2 2.7 2.70 | null 2 2.7 2.50 | a 7 4 2.70',
    ],
    [
      'na.fill by name',
      (t) => t.na.fill({ day: '2020-01-01', s: 1, i: '3' }).select('s', 'i', 'day'),
      's i day | a 1 2024-01-01 | b 2 2020-01-01 | 1 3 2020-01-01 | a 7 2020-01-01',
    ],
    [
      'na.replace',
      (t) => t.na.replace('*', new Map().set(1, 9.5).set(2, null)).select('i', 'd'),
      'i d | 9 1.5 | null NaN | null null | 7 4',
    ],
    [
      'crosstab',
      (t) => t.stat.crosstab('s', 'i').orderBy('s_i'),
      's_i 1 2 7 null | a 1 0 1 0 | b 0 1 0 0 | null 0 0 0 1',
    ],
    ['freqItems', (t) => t.stat.freqItems(['s'], 0.4), 's_freqItems | a'],
    [
      'sums',
      (t) => t.drop('d').groupBy('i').sum().orderBy('i'),
      'i sum(i) sum(m) | null null 2.50 | 1 1 1.25 | 2 2 null | 7 7 null',
    ],
    ['means', (t) => t.groupBy('s').mean('i').orderBy('s'), 's avg(i) | null null | a 4 | b 2'],
    [
      'unpivot',
      (t) => t.limit(2).unpivot('s', ['i', 'm'], 'k', 'v').orderBy('s', 'k'),
      's k v | a i 1.00 | a m 1.25 | b i 2.00 | b m null',
    ],
    [
      'dropDuplicates',
      (t) => t.dropDuplicates(['s']).select('s', 'i', 'b').orderBy('s'),
      's i b | null null false | a 1 true | b 2 null',
    ],
    ['sample', () => quern.sql`SELECT * FROM range(20)`.sample(0.3, 5), 'id | 0 | 1 | 5 | 6 | 8 | 9 | 11 | 15 | 16'],
  ])('%s', async (_, step, expected) => expect(await lines(step(mixed))).toBe(expected));

  test('corr, cov and quantiles', async () => {
    expect(await mixed.stat.corr('i', 'm')).toBeCloseTo(-0.7278602642426105, 12);
    expect(await mixed.stat.cov('i', 'm')).toBeCloseTo(-2.7083333333333335, 12);
    expect(String(await mixed.stat.approxQuantile(['i', 'd'], [0, 0.5, 1], 0))).toBe('1,2,7,1.5,1.5,4');
    const { stat } = mixed.limit(0);
    expect([await stat.corr('i', 'm'), await stat.cov('i', 'm'), await stat.approxQuantile('i', [0.5])]).toEqual([
      Number.NaN,
      0,
      [],
    ]);
  });
});

const lists = quern.createDataFrame([
  { tags: ['x', 'y'], id: 1 },
  { tags: [], id: 2 },
]);
const ones = quern.sql`SELECT * FROM VALUES 1, 1, 1, 2 t(n)`;
const pair = quern.createDataFrame([{ k: 1 }, { k: 2 }]);
const selfJoined = pair.join(pair, (l, r) => l.k.lt(r.k));

test.each([
  [() => mixed.na.drop('all', ['s', 'i']).select('i'), 'i | 1 | 2 | 7'],
  [() => mixed.na.drop(3).select('i'), 'i | 1 | 7'],
  [() => mixed.na.replace('s', { a: 'z' }).na.fill('-').select('s'), 's | z | b | - | z'],
  [() => mixed.select('i', 'i').limit(3).na.fill(0), 'i i | 1 1 | 2 2 | 0 0'],
  [
    () =>
      mixed
        .groupBy({ on: col('b') })
        .pivot('s')
        .sum('i')
        .orderBy('on'),
    'on null a b | null null 7 2 | false null null null | true null 1 null',
  ],
  [
    () =>
      mixed
        .groupBy({ all: 1 })
        .pivot('s', ['b', 'z'])
        .agg({ t: sum('i'), n: count('i') }),
    'all b_t b_n z_t z_n | 1 2 1 null null',
  ],
  [() => quern.sql`SELECT * FROM VALUES 10, 9 t(n)`.groupBy().pivot('n').count(), '9 10 | 1 1'],
  [() => mixed.select('s', 'i').limit(1).unpivot('i', null, 's', 'v'), 'i s v | 1 s a'],
  [() => lists.explode('tags'), 'tags id | x 1 | y 1'],
  [() => lists.withColumn('tag', explodeOuter('tags')).drop('tags'), 'id tag | 1 x | 1 y | 2 null'],
  [() => lists.select((c) => ({ tag: explode(c.tags) })), 'tag | x | y'],
  [() => lists.select(posexplode('tags')), 'pos col | 0 x | 1 y'],
  [() => ones.intersect(ones.limit(2)), 'n | 1'],
  [() => ones.intersectAll(ones.limit(2)), 'n | 1 | 1'],
  [() => ones.except(ones.limit(2)), 'n | 2'],
  [() => ones.exceptAll(ones.limit(2)).sort('n'), 'n | 1 | 2'],
  [() => selfJoined.union(selfJoined.select('k_1', 'k')), 'k k_1 | 1 2 | 2 1'],
  [() => selfJoined.unionByName(selfJoined.select('k_1', 'k')), 'k k_1 | 1 2 | 1 2'],
  [() => pair.limit(1).unionByName(ones.limit(1), { allowMissingColumns: true }), 'k n | 1 null | null 1'],
  [() => selfJoined.join(pair, (l, r) => l.k_1.eq(r.k)).drop('k'), 'k_1 k_2 | 2 2'],
  [() => pair.alias('l').crossJoin(pair.alias('r')).withColumn('z', 0).filter('l.k > r.k').select('r.k'), 'k | 1'],
  [() => selfJoined.withColumnsRenamed({ k: 'k_1', k_1: 'k' }), 'k_1 k | 1 2'],
  [() => selfJoined.transform((frame, name) => frame.toDF(name, 'b'), 'a'), 'a b | 1 2'],
  [() => pair.repartition(8, 'k').coalesce(2).select(col('k').bitwiseXOR(3).as('x')).orderBy('x'), 'x | 1 | 2'],
  [() => pair.crossJoin(tens).filter(tens.col('k').gt(pair.col('k').multiply(10))), 'k k_1 | 1 20'],
  [
    () =>
      pair
        .filter('k = 1')
        .crossJoin(tens)
        .select(tens.col('k').plus(pair.col('k')).as('n'))
        .orderBy('n'),
    'n | 11 | 21',
  ],
  [() => tens.orderBy(tens.col('k').desc()).select(tens.col('k')), 'k | 20 | 10'],
  [() => tens.orderBy('k').select(tens.col('k')), 'k | 10 | 20'],
  [
    () => quern.sql`SELECT * FROM range(0, 9, 1, 3)`.coalesce(1).selectExpr('spark_partition_id() p').distinct(),
    'p | 0',
  ],
  [
    () => pair.toDF('a.b').groupBy('a.b').max('a.b').orderBy('a.b').select('a.b', 'max(a.b)'),
    'a.b max(a.b) | 1 1 | 2 2',
  ],
  [() => selfJoined.drop(['k']).filter(col('k_1').isin(new Set([2]))), 'k_1 | 2'],
  [() => pair.mapPartitions('n INT', async () => [{ n: 5 }]), 'n | 5'],
  [() => ones.stat.sampleBy('n', new Map([[2, 1]])), 'n | 2'],
])('%s', async (build, expected) => expect(await lines(build())).toBe(expected));

test.each([
  [() => mixed.select('s', 'i').union(mixed.select('i', 's')), 'SET_OPERATION_COLUMN_ORDER'],
  [() => pair.unionByName(ones), 'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES'],
  [() => pair.union([{ k: 3 }]), 'INVALID_ARGUMENT'],
  [() => pair.dropDuplicates('kk'), 'UNRESOLVED_COLUMN.WITH_SUGGESTION'],
  [() => pair.select(tens.col('k')), 'CANNOT_RESOLVE_DATAFRAME_COLUMN'],
  [() => pair.crossJoin(pair).select(pair.col('k')), 'AMBIGUOUS_REFERENCE'],
  [() => pair.selectExpr('struct(k) s').select(col('s').dropFields('k')), 'DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS'],
  [() => quern.createDataFrame([Promise.resolve({ k: 1 })]), 'INVALID_ROW'],
  [() => quern.createDataFrame([{ k: 1 }, new Map([['k', 2]])], 'k INT'), 'INVALID_ROW'],
  [() => quern.createDataFrame([{ Total: 1 }], 'total INT'), 'PROPERTY_CASE_MISMATCH'],
  [() => pair.repartition('kk'), 'UNRESOLVED_COLUMN.WITH_SUGGESTION'],
  [() => pair.na.fill({ kk: 0 }), 'UNRESOLVED_COLUMN.WITH_SUGGESTION'],
  [() => pair.na.drop('k'), 'INVALID_ARGUMENT'],
  [() => pair.na.replace('k', { 1: 2 }), 'INVALID_ARGUMENT'],
  [() => pair.agg({ k: 'sum' }), 'INVALID_ARGUMENT'],
  [() => pair.orderBy({ k: 'desc' }), 'INVALID_ARGUMENT'],
  [() => pair.select(async (c) => ({ k: c.k })), 'INVALID_ARGUMENT'],
  [() => pair.select((c) => ({ nested: { k: c.k } })), 'INVALID_ARGUMENT'],
  [() => pair.drop(col('k')), 'INVALID_ARGUMENT'],
  [() => pair.joinAsOf(pair, 'k'), 'INVALID_ARGUMENT'],
  [() => pair.map('k INT', async (row) => row), 'FAILED_EXECUTE_UDF'],
  [() => pair.sample(10), 'INVALID_ARGUMENT'],
  [() => pair.randomSplit([1, -1]), 'INVALID_ARGUMENT'],
  [() => pair.summary('median'), 'UNRECOGNIZED_STATISTIC'],
  [() => pair.joinAsOf(pair, { on: 'k', direction: 'back' }), 'INVALID_ARGUMENT'],
  [() => quern.sql`SELECT * FROM range(10001)`.groupBy().pivot('id').count(), 'LIMIT_EXCEEDED'],
])('%s is refused', async (build, code) => expect(await codeOf(build)).toBe(code));

test('the parts of a split are disjoint and complete, even if the rows repeat and change their order', async () => {
  const rows = Array.from({ length: 4000 }, (_, i) => ({ n: i % 1000, m: new Map([['k', 1]]) }));
  const parts = [];
  for (const part of quern.createDataFrame(rows).randomSplit([3, 0, 1], 7)) {
    parts.push((await part.select('n').collect()).map(({ n }) => n));
    rows.reverse();
  }
  expect(parts.flat().sort()).toEqual(rows.map(({ n }) => n).sort());
  expect(parts.map(({ length }) => Math.round(length / 250))).toEqual([12, 0, 4]);
});

test('a sample with replacement repeats rows as often as asked on average', async () => {
  const sample = quern.sql`SELECT * FROM range(10000)`.sample(2, { withReplacement: true, seed: 1 });
  expect((await sample.count()) / 10_000).toBeCloseTo(2, 1);
  expect((await sample.distinct().count()) / 10_000).toBeCloseTo(1 - Math.exp(-2), 1);
});

describe('an as-of join', () => {
  const small = fc.option(fc.integer({ min: 0, max: 12 }));
  const side = fc.uniqueArray(fc.record({ k: fc.option(fc.constantFrom('a', 'b')), t: small, v: small }), {
    selector: ({ k, t }) => `${k} ${t}`,
  });
  const settings = fc.record({
    direction: fc.constantFrom('backward', 'forward', 'nearest'),
    tolerance: fc.option(fc.nat(4), { nil: undefined, freq: 2 }),
    allowExactMatches: fc.boolean(),
  });

  function matchOf({ k, t }, right, { direction, tolerance = 99, allowExactMatches }) {
    const wrongWay = { backward: 1, forward: -1 }[direction];
    return right
      .filter((row) => k !== null && t !== null && row.k === k && row.t !== null && (allowExactMatches || row.t !== t))
      .filter((row) => Math.sign(row.t - t) !== wrongWay && Math.abs(row.t - t) <= tolerance)
      .sort((a, b) => Math.abs(a.t - t) - Math.abs(b.t - t) || a.t - b.t)[0];
  }

  test('finds what a search of all rows finds', () =>
    fc.assert(
      fc.asyncProperty(side, side, settings, fc.constantFrom('inner', 'left'), async (left, right, options, how) => {
        const [a, b] = [left, right].map((rows) => quern.createDataFrame(rows, 'k STRING, t INT, v INT'));
        const found = await a.joinAsOf(b, { on: 't', by: 'k', ...options }, how).collect();
        const expected = left.flatMap((row) => {
          const match = matchOf(row, right, options);
          return match || how === 'left' ? { ...row, t_1: match?.t ?? null, v_1: match?.v ?? null } : [];
        });
        const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
        expect(sorted(found)).toEqual(sorted(expected));
      }),
      { seed: 1, numRuns: 40 },
    ));

  test('takes an interval as its tolerance, and keeps declared types', async () => {
    const Event = z.object({ id: z.bigint(), at: z.date() });
    const at = (...minutes) =>
      quern.createDataFrame(
        minutes.map((m) => ({ id: BigInt(m), at: new Date(m * 60_000) })),
        Event,
      );
    const options = { on: ['at', 'since'], tolerance: expr('INTERVAL 5 MINUTES') };
    const joined = at(3, 20).joinAsOf(at(1).withColumnRenamed('at', 'since'), options);
    expect(await joined.select('id', 'id_1').collect()).toEqual([{ id: 3n, id_1: 1n }]);
  });
});

test('declared BIGINTs keep their form through the steps that rebuild columns', async () => {
  const ids = quern.createDataFrame([{ k: 'a', id: null }], z.object({ k: z.string(), id: z.bigint().nullable() }));
  const filled = ids.na.fill(1);
  const steps = [
    filled,
    filled.dropDuplicates('k'),
    filled.union(filled),
    filled.coalesce(1),
    ids.na.fill(2).na.replace('id', new Map([[2, 1]])),
    filled.unionByName(filled.select('k'), { allowMissingColumns: true }),
    filled.unpivot('k', 'id', 'name', 'id'),
  ];
  expect(await Promise.all(steps.map(async (step) => (await step.first()).id))).toEqual(steps.map(() => 1n));
});

test('a pivot looks for its values anew in each action', async () => {
  const rows = [{ k: 'a' }];
  const counts = quern.createDataFrame(rows).groupBy().pivot('k').count();
  expect([await counts.collect(), await counts.collect()]).toEqual([[{ a: 1 }], [{ a: 1 }]]);
  rows.push({ k: 'b' });
  expect([await counts.collect(), await counts.isEmpty(), await counts.limit(0).isEmpty()]).toEqual([
    [{ a: 1, b: 1 }],
    false,
    true,
  ]);
});

test('withField and dropFields change a struct, and leave a NULL one NULL', async () => {
  const frame = quern.createDataFrame([{ s: { a: 1, b: 2, inner: { c: 3, d: 4 } } }, { s: null }]);
  const changed = frame.select((c) => ({
    s: c.s.withField('A', 'one').withField('inner.e', c.s.getField('b')).dropFields('b', 'inner.c', 'none'),
  }));
  expect(await changed.collect()).toEqual([{ s: { A: 'one', inner: { d: 4, e: 2 } } }, { s: null }]);
});

test('an object that is filled again for each row gives different rows', async () => {
  const row = { k: 0 };
  function* refilled() {
    for (row.k = 1; row.k < 3; row.k++) yield row;
  }
  const frames = [
    quern.createDataFrame(refilled()),
    pair.map('k BIGINT', ({ k }) => Object.assign(row, { k })),
    pair.limit(1).flatMap('k BIGINT', refilled),
    pair.mapPartitions('k BIGINT', refilled),
  ];
  for (const frame of frames) expect(await lines(frame)).toBe('k | 1 | 2');
});

test('two names for one column keep their own declared types', async () => {
  const declared = quern.sql('SELECT id AS a, id AS b FROM range(1)').as(z.object({ a: z.bigint(), b: z.int() }));
  expect(await declared.groupBy('a', 'b').count().collect()).toEqual([{ a: 0n, b: 0, count: 1 }]);
});

test('a leading unit or separator is a value, even where a column has that name', async () => {
  const moments = quern.sql`SELECT TIMESTAMP_NTZ '2024-03-05 10:00:00' AS at, 'x' AS day, 'y' AS other`;
  const shown = moments.select(dateTrunc('day', 'at').cast('string'), concatWs('day', 'day', 'other'));
  expect(await shown.collect({ rowMode: 'array' })).toEqual([['2024-03-05 00:00:00', 'xdayy']]);
});
