import fc from 'fast-check';
import { count, lag, Quern, rank, sum, Window } from 'quern';

const engines = [new Quern({ threads: 1, batchSize: 7 }), new Quern({ threads: 2 })];
afterAll(() => Promise.all(engines.map((quern) => quern.close())));

const row = fc.record({
  part: fc.integer({ min: 0, max: 1 }),
  key: fc.option(fc.integer({ min: 0, max: 60 })),
  value: fc.option(fc.integer({ min: -50, max: 50 })),
});
const offset = fc.option(fc.integer({ min: -70, max: 70 }), { freq: 4 });

const edge = (distance: number | null, side: string) =>
  distance === null ? `UNBOUNDED ${side}` : distance === 0 ? 'CURRENT ROW' : `${distance} FOLLOWING`;

test('aggregates over any frame agree with adding up its rows', async () => {
  const rowsArbitrary = fc.array(row, { minLength: 1, maxLength: 200, size: 'max' });
  const property = fc.asyncProperty(
    rowsArbitrary,
    fc.boolean(),
    fc.boolean(),
    offset,
    offset,
    async (given, isRange, descending, a, b) => {
      const [from, to] = a !== null && b !== null && a > b ? [b, a] : [a, b];
      const rows = given.map((fields, id) => ({ id, ...fields }));
      const place = ({ key }: (typeof rows)[number]) => (key ?? Number.NEGATIVE_INFINITY) * (descending ? -1 : 1);
      const sorted = rows.toSorted((x, y) => place(x) - place(y) || x.id - y.id);
      const expected = rows.map((current) => {
        const partition = sorted.filter(({ part }) => part === current.part);
        const position = isRange ? place : (other: typeof current) => partition.indexOf(other);
        const here = position(current);
        const frame = partition.filter(
          (other) => (from === null || position(other) >= here + from) && (to === null || position(other) <= here + to),
        );
        const values = frame.flatMap(({ value }) => value ?? []);
        const orNull = (result: unknown) => (values.length > 0 ? result : null);
        return [
          frame.length,
          orNull(values.reduce((x, y) => x + y, 0)),
          orNull(values.map(String).sort().at(-1)),
          orNull(values[0]),
          frame.at(-1)?.id ?? null,
          values[2] ?? null,
          values,
        ];
      });
      const query = `
      SELECT count(*) OVER w, sum(value) OVER w, max(CAST(value AS STRING)) OVER w, first(value) IGNORE NULLS OVER w,
        last(id) OVER w, nth_value(value, 3) IGNORE NULLS OVER w, collect_list(value) OVER w
      FROM (SELECT id, part, CAST(key AS INT) AS key, CAST(value AS INT) AS value FROM measured)
      WINDOW w AS (PARTITION BY part ORDER BY key ${descending ? 'DESC' : 'ASC'}${isRange ? '' : ', id'}
        ${isRange ? 'RANGE' : 'ROWS'} BETWEEN ${edge(from, 'PRECEDING')} AND ${edge(to, 'FOLLOWING')})
      ORDER BY id`;
      for (const quern of engines) {
        quern.createDataFrame(rows).createOrReplaceTempView('measured');
        expect(await quern.sql(query).collect({ rowMode: 'array' })).toEqual(expected);
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 40 });
}, 60_000);

test('DataFrames have windows and rollups', async () => {
  const sales = engines[1].createDataFrame([
    { city: 'Oslo', day: 1, note: 'a', total: 5 },
    { city: 'Oslo', day: 2, note: 'b', total: 7 },
    { city: 'Rome', day: 1, note: 'c', total: 2 },
  ]);
  const byDay = Window.partitionBy('city').orderBy('day');
  const windowed = sales
    .withColumn('place', rank().over(byDay))
    .select((c) => ({
      place: c.place,
      before: lag(c.note, 1, 'none').over(byDay),
      rest: sum(c.total).over(byDay.rowsBetween(Window.currentRow, Window.unboundedFollowing)),
      rows: count('*').over(),
    }))
    .orderBy('rest');
  expect(await windowed.collect({ rowMode: 'array' })).toEqual([
    [1, 'none', 2, 3],
    [2, 'a', 7, 3],
    [1, 'none', 12, 3],
  ]);
  expect(await sales.rollup('city').count().orderBy('city').collect()).toEqual([
    { city: null, count: 3 },
    { city: 'Oslo', count: 2 },
    { city: 'Rome', count: 1 },
  ]);
});

test('a median over a large partition is computed once, and so fits a small memory limit', async () => {
  const quern = new Quern({ threads: 1, memoryLimit: '200MB' });
  const medians = 'SELECT median(id) OVER (PARTITION BY id % 2) AS m FROM range(100000)';
  const rows = await quern
    .sql(`SELECT m, count(*) FROM (${medians}) GROUP BY m ORDER BY m`)
    .collect({ rowMode: 'array' });
  expect(rows).toEqual([
    [49_999, 50_000],
    [50_000, 50_000],
  ]);
  await quern.close();
});
