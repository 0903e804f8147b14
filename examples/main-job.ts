/** Revenue by city: one join and aggregate, written in SQL and with the DataFrame API. */
import { isDeepStrictEqual } from 'node:util';
import { count, desc, Quern, sum } from 'quern';

const CITIES = [
  { city: 'Oslo', country: 'NO' },
  { city: 'Bergen', country: 'NO' },
  { city: 'Tromsø', country: 'NO' },
  { city: 'Malmö', country: 'SE' },
  { city: 'Aarhus', country: 'DK' },
];
const CUSTOMER_COUNT = 1_000;
const ORDER_COUNT = 200_000;

const quern = new Quern();
const customers = quern.createDataFrame(
  Array.from({ length: CUSTOMER_COUNT }, (_, id) => ({ id, ...CITIES[(id % 7) % CITIES.length] })),
);
const orders = quern.createDataFrame(
  Array.from({ length: ORDER_COUNT }, (_, i) => ({ customer: (i * 31) % CUSTOMER_COUNT, total: 5 + (i % 397) })),
);
const country = 'NO';

const withSql = quern.sql`
  SELECT city, count(*) AS orders, sum(total) AS revenue
  FROM ${orders} JOIN ${customers} ON customer = id
  WHERE country = ${country}
  GROUP BY city
  ORDER BY revenue DESC`;

const withMethods = orders
  .join(customers, (order, customer) => order.customer.eq(customer.id))
  .filter((c) => c.country.eq(country))
  .groupBy('city')
  .agg((c) => ({ orders: count('*'), revenue: sum(c.total) }))
  .orderBy(desc('revenue'));

console.log('In SQL:');
await withSql.show();
console.log('\nWith the DataFrame API:');
await withMethods.show();
console.log(`\nThe plan:\n${await withMethods.explain()}`);

if (!isDeepStrictEqual(await withSql.collect(), await withMethods.collect())) throw new Error('The results differ.');
