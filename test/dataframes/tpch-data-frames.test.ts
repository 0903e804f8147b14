import { execFileSync } from 'node:child_process';
import { Quern } from 'quern';
import { tpchQueries } from '../../examples/tpch.ts';

const REVENUE = 'sum(l_extendedprice * (1 - l_discount))';

/** Derived from TPC-H. */
const SQL = {
  q01: `SELECT l_returnflag, l_linestatus, sum(l_quantity) sum_qty, sum(l_extendedprice) sum_base_price,
      ${REVENUE} sum_disc_price, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) sum_charge,
      avg(l_quantity) avg_qty, avg(l_extendedprice) avg_price, avg(l_discount) avg_disc, count(*) count_order
    FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL 90 DAYS GROUP BY 1, 2 ORDER BY 1, 2`,
  q03: `SELECT l_orderkey, ${REVENUE} revenue, o_orderdate, o_shippriority FROM customer, orders, lineitem
    WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
      AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
    GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10`,
  q05: `SELECT n_name, ${REVENUE} revenue FROM customer, orders, lineitem, supplier, nation, region
    WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND l_suppkey = s_suppkey AND c_nationkey = s_nationkey
      AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = 'ASIA'
      AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
    GROUP BY 1 ORDER BY 2 DESC`,
  q06: `SELECT sum(l_extendedprice * l_discount) revenue FROM lineitem
    WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
      AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`,
  q10: `SELECT c_custkey, c_name, ${REVENUE} revenue, c_acctbal, n_name, c_address, c_phone, c_comment
    FROM customer, orders, lineitem, nation
    WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND o_orderdate >= DATE '1993-10-01'
      AND o_orderdate < DATE '1994-01-01' AND l_returnflag = 'R' AND c_nationkey = n_nationkey
    GROUP BY 1, 2, 4, 7, 5, 6, 8 ORDER BY 3 DESC LIMIT 20`,
  q12: `SELECT l_shipmode,
      sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' THEN 1 ELSE 0 END) high_line_count,
      sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' THEN 1 ELSE 0 END) low_line_count
    FROM orders, lineitem
    WHERE o_orderkey = l_orderkey AND l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
      AND l_shipdate < l_commitdate AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'
    GROUP BY 1 ORDER BY 1`,
};

const day = (n) => `date_add(DATE '1993-06-01', CAST(${n} AS INT))`;
const money = (n) => `CAST(${n} AS DECIMAL(15,2))`;

/** The row count of each table, and its columns in terms of the row number `i`. */
const TABLES = {
  region: [2, `i r_regionkey, if(i = 0, 'ASIA', 'EUROPE') r_name`],
  nation: [5, `i n_nationkey, i % 2 n_regionkey, 'nation ' || i n_name`],
  supplier: [11, 'i s_suppkey, i % 5 s_nationkey'],
  customer: [
    53,
    `i c_custkey, i % 5 c_nationkey, 'name ' || i c_name, 'street ' || i c_address, 'phone ' || i c_phone,
     'note ' || i c_comment, ${money('i * 7.5')} c_acctbal, if(i % 3 = 0, 'BUILDING', 'OTHER') c_mktsegment`,
  ],
  orders: [
    700,
    `i o_orderkey, i % 53 o_custkey, ${day('i')} o_orderdate, 0 o_shippriority,
     if(i % 3 = 0, '1-URGENT', '5-LOW') o_orderpriority`,
  ],
  lineitem: [
    2800,
    `i % 700 l_orderkey, i % 11 l_suppkey, ${money('i % 50')} l_quantity, ${money('i * 1.25')} l_extendedprice,
     ${money('i % 9 * 0.01')} l_discount, ${money('i % 7 * 0.01')} l_tax, if(i % 3 = 0, 'R', 'N') l_returnflag,
     if(i % 2 = 0, 'O', 'F') l_linestatus, if(i % 4 = 0, 'MAIL', 'SHIP') l_shipmode, ${day('i % 700 + i % 41')} l_shipdate,
     ${day('i % 700 + 20')} l_commitdate, ${day('i % 700 + i % 59')} l_receiptdate`,
  ],
};

const quern = new Quern({ threads: 1, optionalRules: 'checked' });
const tables = {};

beforeAll(async () => {
  for (const [name, [length, columns]] of Object.entries(TABLES)) {
    const numbers = quern.createDataFrame(Array.from({ length }, (_, i) => ({ i })));
    await quern.execute(`CACHE TABLE ${name} AS SELECT ${columns} FROM ?`, { parameters: [numbers] });
    tables[name] = quern.table(name);
  }
});

test.each(Object.keys(tpchQueries))('%s has the plan and the rows of its SQL', async (name) => {
  const [frame, sql] = [tpchQueries[name](tables), quern.sql(SQL[name])];
  expect(await frame.explain('optimized')).toBe(await sql.explain('optimized'));
  const rows = await frame.collect();
  expect(rows).toEqual(await sql.collect());
  expect(Object.values(rows[0])).not.toContain(null);
});

test('the main job prints its result and its plan', () => {
  expect(execFileSync(process.execPath, ['dist/examples/main-job.js'], { encoding: 'utf8' })).toMatch(
    /Oslo.*HashJoin/s,
  );
});
