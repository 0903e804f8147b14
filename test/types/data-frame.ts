/** Compiled, and never run, by ../types.test.ts. */
import {
  avg,
  coalesce,
  col,
  count,
  type DataFrame,
  dateAdd,
  desc,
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
