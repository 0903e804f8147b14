/** Compiled, and never run, by ../types.test.ts. */
import {
  avg,
  coalesce,
  col,
  count,
  type DataFrame,
  dateAdd,
  desc,
  explode,
  length,
  lit,
  min,
  Quern,
  sum,
  upper,
  when,
  year,
} from 'quern';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `rowOf(frame).is<Row>(true)` compiles only if that is exactly its row type. */
declare function rowOf<Row>(frame: AsyncIterable<Row>): { is<Expected>(same: Same<Row, Expected>): void };

const quern = new Quern();
const people = quern.createDataFrame([{ id: 1, city: 'Oslo' }]);
const Order = z.object({
  id: z.int(),
  ref: z.bigint(),
  day: z.iso.date(),
  price: z.stringFormat('decimal(9,2)', /^\d+\.\d\d$/),
  note: z.string().nullable(),
});
const orders = quern.read.parquet('orders').as(Order);

rowOf(people).is<{ id: number; city: string }>(true);
rowOf(orders).is<{ id: number; ref: bigint; day: string; price: string; note: string | null }>(true);
rowOf(quern.read.schema(Order).csv('orders').select('ref')).is<{ ref: bigint }>(true);
rowOf(quern.createDataFrame([], Order).drop('id', 'ref', 'price', 'note')).is<{ day: string }>(true);
rowOf(quern.createDataFrame([] as { at?: Date; tags: string[] }[])).is<{ at: Date | null; tags: string[] }>(true);
rowOf(people.withColumnRenamed('city', 'town')).is<{ id: number; town: string }>(true);
rowOf(people.withColumn('id', (c) => c.id.gt(1))).is<{ id: boolean; city: string }>(true);
rowOf(people.withColumns((c) => ({ size: length(c.city) }))).is<{ id: number; city: string; size: number }>(true);
rowOf(people.union(orders.select((c) => ({ id: c.id, city: c.note })))).is<{ id: number; city: string | null }>(true);
rowOf(
  orders.select((c) => ({
    year: year(c.day),
    loud: upper(c.note),
    note: coalesce(c.note, lit('none')),
    double: c.price.multiply(2),
    size: when(c.id.gt(5), 'large').otherwise('small'),
    maybe: when(c.id.gt(5), 'large'),
    whole: c.price.cast('INT'),
  })),
).is<{
  year: number;
  loud: string | null;
  note: string;
  double: string;
  size: string;
  maybe: string | null;
  whole: number;
}>(true);
rowOf(
  orders
    .groupBy('day')
    .agg((c) => ({ n: count('*'), total: sum(c.price), mean: avg(c.id), least: min(c.ref) }))
    .orderBy(desc('total'), 'day'),
).is<{ day: string; n: number; total: string | null; mean: number | null; least: bigint | null }>(true);

const days = orders.select('id', 'day');
rowOf(people.join(days, 'id')).is<{ id: number; city: string; day: string }>(true);
rowOf(people.join(days, ['id'], 'left')).is<{ id: number; city: string; day: string | null }>(true);
rowOf(people.join(days, 'id', 'full_outer')).is<{ id: number; city: string | null; day: string | null }>(true);
rowOf(people.join(days, 'id', 'anti')).is<{ id: number; city: string }>(true);
rowOf(people.join(days, (l, r) => l.id.eq(r.id), 'right')).is<{
  id: number | null;
  city: string | null;
  id_1: number;
  day: string;
}>(true);

const loose = new Quern({ decimals: 'number', threads: 1 }).sql('').as(Order);
rowOf(loose.select('price')).is<{ price: number }>(true);

const untyped: DataFrame = quern.sql`SELECT 1`.filter(col('a').gt(1)).filter('b > 2').select('a', col('b').plus(1));
untyped.groupBy('a').agg(sum('b').alias('c')).orderBy(desc('c'));

const plain: Quern = new Quern({ threads: 1 });
const notes = orders.select('id', 'note');
const sales = plain.createDataFrame([] as { city: string; q1: number; q2?: number; tags: string[] }[]);

rowOf(people.crossJoin(people).crossJoin(people).select('id_1', 'city_2')).is<{ id_1: number; city_2: string }>(true);
rowOf(people.joinAsOf(days, { on: 'id' }, 'left')).is<{
  id: number;
  city: string;
  id_1: number | null;
  day: string | null;
}>(true);
rowOf(days.joinAsOf(days, { on: ['day', 'day'], by: 'id' })).is<{ id: number; day: string; day_1: string }>(true);
rowOf(people.union(notes)).is<{ id: number; city: unknown }>(true);
rowOf(people.union(people.withColumn('city', 1))).is<{ id: number; city: unknown }>(true);
rowOf(days.unionByName(days.select('day', 'id'))).is<{ id: number; day: string }>(true);
rowOf(people.unionByName(days, { allowMissingColumns: true })).is<{
  id: number;
  city: string | null;
  day: string | null;
}>(true);
rowOf(people.except(people).dropDuplicates('id').sample(0.5).repartition(2, 'id').randomSplit([1, 1])[1]).is<{
  id: number;
  city: string;
}>(true);
rowOf(people.select({ key: people.col('id') })).is<{ key: number }>(true);
// @ts-expect-error: no such column
people.col('idd');
const places = quern.createDataFrame([{ at: { x: 1, y: 2 } }]);
rowOf(places.select((c) => ({ at: c.at.withField('x', 'east').dropFields('y') }))).is<{ at: { x: string } }>(true);
// @ts-expect-error: no such field
places.select((c) => ({ at: c.at.dropFields('z') }));
rowOf(people.withColumnsRenamed({ id: 'key' }).transform((frame) => frame.drop('city'))).is<{ key: number }>(true);
rowOf(notes.na.drop()).is<{ id: number; note: string }>(true);
rowOf(notes.na.drop('all')).is<{ id: number; note: string | null }>(true);
rowOf(notes.na.fill(0)).is<{ id: number; note: string | null }>(true);
rowOf(notes.na.fill('')).is<{ id: number; note: string }>(true);
rowOf(notes.na.fill({ note: '' })).is<{ id: number; note: string }>(true);
rowOf(people.na.replace('city', { '?': null })).is<{ id: number; city: string | null }>(true);
rowOf(people.na.replace('*', { '?': '' })).is<{ id: number; city: string }>(true);
rowOf(days.describe()).is<{ summary: string; id: string | null }>(true);
rowOf(people.stat.freqItems(['city'])).is<{ city_freqItems: string[] }>(true);
rowOf(sales.explode('tags').select('tags')).is<{ tags: string }>(true);
rowOf(sales.select((c) => ({ tag: explode(c.tags) }))).is<{ tag: string }>(true);
rowOf(sales.unpivot('city', ['q1', 'q2'], 'quarter', 'total')).is<{
  city: string;
  quarter: string;
  total: number | null;
}>(true);
rowOf(sales.groupBy('city').avg('q1')).is<{ city: string; 'avg(q1)': number | null }>(true);
rowOf(sales.groupBy('q1').pivot('city', ['Oslo']).count()).is<{ q1: number; Oslo: number | null }>(true);
rowOf(
  sales
    .groupBy()
    .pivot('city', ['Oslo'])
    .agg((c) => ({ n: count('*'), mean: avg(c.q1) })),
).is<{ Oslo_n: number | null; Oslo_mean: number | null }>(true);
rowOf(sales.groupBy('q1').pivot('city').count()).is<{ [name: string]: unknown }>(true);
rowOf(quern.sql('').as(z.object({ raw: z.instanceof(Uint8Array), kind: z.literal('a') }))).is<{
  raw: Uint8Array;
  kind: string;
}>(true);

rowOf(people.select(['city'])).is<{ city: string }>(true);
rowOf(people.select('*')).is<{ id: number; city: string }>(true);
people
  .select((c) => [c.id, c.city])
  .groupBy(['city'])
  .agg((c) => sum(c.id).alias('total'));

const shout = quern.udf.scalar('shout', { args: ['string'], returns: 'string' }, (text) => text.toUpperCase());
rowOf(people.select((c) => ({ loud: shout(c.city) }))).is<{ loud: string | null }>(true);
rowOf(people.map(z.object({ n: z.int() }), ({ city }) => ({ n: city.length }))).is<{ n: number }>(true);

untyped.na
  .fill(0)
  .na.drop(['a'])
  .explode('b')
  .unpivot('a', null, 'k', 'v')
  .groupBy('k')
  .sum('v')
  .describe()
  .join(untyped, 'k');

// @ts-expect-error: no such column
people.dropDuplicates('ctiy');
// @ts-expect-error: no such column
people.withColumnsRenamed({ id: 'key', ctiy: 'town' });
// @ts-expect-error: no such column
people.na.fill({ id: 0, ctiy: '' });
// @ts-expect-error: no such column
people.na.drop(['ctiy']);
// @ts-expect-error: no such column
people.describe('ctiy');
// @ts-expect-error: no such column
people.groupBy('id').pivot('ctiy');
// @ts-expect-error: no such column
people.unpivot('id', ['ctiy'], 'k', 'v');
// @ts-expect-error: only one side has the column
people.joinAsOf(days, { on: 'day' });
// @ts-expect-error: the sides have other columns
people.unionByName(days);
// @ts-expect-error: a number does not fill text
notes.na.fill({ note: 0 });
// @ts-expect-error: a number does not fill text
notes.na.fill(0, ['note']);
// @ts-expect-error: text has no correlation
people.stat.corr('id', 'city');
// @ts-expect-error: text has no sum
people.groupBy('id').sum('city');
// @ts-expect-error: not an array
sales.explode('city');
// @ts-expect-error: the function takes text
people.select((c) => ({ loud: shout(c.id) }));
// @ts-expect-error: the function gives a number
quern.udf.scalar('size', { args: ['string'], returns: 'string' }, (text) => text.length);
// @ts-expect-error: the function asked for NULLs
quern.udf.scalar('size', { args: ['string'], returns: 'int', nulls: true }, (text) => text.length);
// @ts-expect-error: no such option
new Quern({ threads: 1, thread: 2 });
// @ts-expect-error: no such column
people.select('ctiy');
// @ts-expect-error: no such column
people.filter((c) => c.ctiy.isNull());
// @ts-expect-error: no such column
people.orderBy(desc('ctiy'));
// @ts-expect-error: no such column
people.groupBy('ctiy');
// @ts-expect-error: no such column
people.drop('ctiy');
// @ts-expect-error: the column was dropped
people.drop('city').select('city');
// @ts-expect-error: only one side has the column
people.join(orders, 'city');
// @ts-expect-error: the column is on the other side
people.join(orders, (l, r) => l.day.eq(r.day));
// @ts-expect-error: not a condition
people.filter((c) => c.id);
// @ts-expect-error: text against a number
people.filter((c) => c.city.gt(1));
// @ts-expect-error: a date against text
orders.filter((c) => c.day.eq(c.note));
// @ts-expect-error: a decimal against a date
orders.filter((c) => c.price.lt(c.day));
// @ts-expect-error: text added to a date
orders.withColumn('x', (c) => c.day.plus(c.note));
// @ts-expect-error: a date is not text
orders.filter((c) => c.day.like('2024%'));
// @ts-expect-error: a decimal is not text
orders.withColumn('x', (c) => upper(c.price));
// @ts-expect-error: text is not a date
orders.withColumn('x', (c) => dateAdd(c.note, 1));
// @ts-expect-error: text has no sum
orders.withColumn('x', (c) => sum(c.note));
// @ts-expect-error: the branches differ in type
orders.withColumn('x', (c) => when(c.id.gt(1), c.day).otherwise(c.price));
// @ts-expect-error: the rows do not fit the schema
quern.createDataFrame([{ id: 'one' }], z.object({ id: z.int() }));
