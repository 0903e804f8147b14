export const FORMATS = ['csv', 'jsonl', 'parquet', 'arrow', 'avro'] as const;
export type Format = (typeof FORMATS)[number];

/** Orders with numbers, dates, flags, and text both short and long, some of which CSV has to quote. */
export const ordersSql = (rows: number): string => `
  SELECT id, pmod(xxhash64(id), 200000) AS customer, pmod(xxhash64(id, 1), 50) AS units,
    pmod(xxhash64(id, 2), 10000000) / 100D AS price,
    date_add(DATE'2020-01-01', CAST(pmod(xxhash64(id, 3), 2000) AS INT)) AS ordered,
    pmod(xxhash64(id, 4), 2) = 0 AS paid,
    element_at(array('AIR', 'RAIL', 'SHIP', 'TRUCK'), CAST(pmod(xxhash64(id, 5), 4) AS INT) + 1) AS carrier,
    concat('parcel ', hex(xxhash64(id, 6)), if(id % 10 = 0, ', fragile', ' in a box')) AS note
  FROM range(${rows})`;

/** Each gives one row of numbers, in SQL that every engine takes. */
export const QUERIES = {
  '2 columns': 'SELECT count(*) AS n, sum(price) AS price FROM orders WHERE units < 10',
  'all columns': `SELECT max(id) AS a, max(customer) AS b, sum(units) AS c, sum(price) AS d
    FROM orders WHERE ordered > '2020-02-01' AND paid AND carrier <> 'AIR' AND note LIKE '%box'`,
};
export type QueryName = keyof typeof QUERIES;
