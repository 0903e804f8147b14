import { aggregate, exists, filter, lit, Quern, transform } from 'quern';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const orders = quern.createDataFrame([
  { least: 2, sizes: [1, 2, 3], place: { city: 'Oslo' }, prices: new Map([['tea', 3]]) },
]);

test('parts of nested columns keep their types', async () => {
  const rows: { city: string | null; size: number | null; tea: number | null }[] = await orders
    .select((c) => ({ city: c.place.getField('city'), size: c.sizes.getItem(1), tea: c.prices.getItem('tea') }))
    .collect();
  expect(rows).toEqual([{ city: 'Oslo', size: 2, tea: 3 }]);
  // @ts-expect-error The struct has no such field.
  await expect(orders.select((c) => ({ town: c.place.getField('town') })).collect()).rejects.toThrow('FIELD_NOT_FOUND');
});

test('a JavaScript function over columns is a lambda', async () => {
  const rows: { isLargest: (boolean | null)[]; large: number[] }[] = await orders
    .select((c) => ({
      isLargest: transform(c.sizes, (size) => exists(c.sizes, (other) => other.gt(size)).not()),
      large: filter(c.sizes, (size, index) => size.geq(c.least).and(index.lt(2))),
      total: aggregate(c.sizes, lit(0).cast('bigint'), (sum, size) => sum.plus(size)),
    }))
    .collect();
  expect(rows).toEqual([{ isLargest: [false, false, true], large: [2], total: 6 }]);
});
