/** Queries derived from TPC-H, with its validation parameters, written with the DataFrame API. */
import { avg, type Column, col, count, type DataFrame, desc, expr, lit, type Refs, sum, when } from 'quern';

export type TpchTables = Record<'customer' | 'lineitem' | 'nation' | 'orders' | 'region' | 'supplier', DataFrame>;

const date = (text: string): Column<'date', false> => lit(text).cast('date');

const discountedPrice = (c: Refs): Column<'untyped', true> => c.l_extendedprice.multiply(lit(1).minus(c.l_discount));

const within = (day: Column, from: string, until: string): Column<'boolean', true> =>
  day.geq(date(from)).and(day.lt(date(until)));

const pricingSummary = ({ lineitem }: TpchTables): DataFrame =>
  lineitem
    .filter((c) => c.l_shipdate.leq(date('1998-09-02')))
    .groupBy('l_returnflag', 'l_linestatus')
    .agg((c) => ({
      sum_qty: sum(c.l_quantity),
      sum_base_price: sum(c.l_extendedprice),
      sum_disc_price: sum(discountedPrice(c)),
      sum_charge: sum(discountedPrice(c).multiply(lit(1).plus(c.l_tax))),
      avg_qty: avg(c.l_quantity),
      avg_price: avg(c.l_extendedprice),
      avg_disc: avg(c.l_discount),
      count_order: count('*'),
    }))
    .orderBy('l_returnflag', 'l_linestatus');

const shippingPriority = ({ customer, orders, lineitem }: TpchTables): DataFrame =>
  customer
    .filter((c) => c.c_mktsegment.eq('BUILDING'))
    .join(orders, (c, o) => c.c_custkey.eq(o.o_custkey))
    .join(lineitem, (o, l) => l.l_orderkey.eq(o.o_orderkey))
    .filter((c) => c.o_orderdate.lt(date('1995-03-15')).and(c.l_shipdate.gt(date('1995-03-15'))))
    .groupBy('l_orderkey', 'o_orderdate', 'o_shippriority')
    .agg((c) => ({ revenue: sum(discountedPrice(c)) }))
    .select('l_orderkey', 'revenue', 'o_orderdate', 'o_shippriority')
    .orderBy(desc('revenue'), 'o_orderdate')
    .limit(10);

const localSupplierVolume = ({ customer, orders, lineitem, supplier, nation, region }: TpchTables): DataFrame =>
  customer
    .join(orders, (c, o) => c.c_custkey.eq(o.o_custkey))
    .join(lineitem, (o, l) => l.l_orderkey.eq(o.o_orderkey))
    .join(supplier, (l, s) => l.l_suppkey.eq(s.s_suppkey).and(l.c_nationkey.eq(s.s_nationkey)))
    .join(nation, (s, n) => s.s_nationkey.eq(n.n_nationkey))
    .join(region, (n, r) => n.n_regionkey.eq(r.r_regionkey))
    .filter((c) => c.r_name.eq('ASIA').and(within(c.o_orderdate, '1994-01-01', '1995-01-01')))
    .groupBy('n_name')
    .agg((c) => ({ revenue: sum(discountedPrice(c)) }))
    .orderBy(desc('revenue'));

const revenueChange = ({ lineitem }: TpchTables): DataFrame =>
  lineitem
    .filter((c) =>
      within(c.l_shipdate, '1994-01-01', '1995-01-01')
        .and(c.l_discount.between(expr('0.05'), expr('0.07')))
        .and(c.l_quantity.lt(24)),
    )
    .agg(sum(col('l_extendedprice').multiply(col('l_discount'))).alias('revenue'));

const returnedItems = ({ customer, orders, lineitem, nation }: TpchTables): DataFrame =>
  customer
    .join(orders, (c, o) => c.c_custkey.eq(o.o_custkey))
    .join(lineitem, (o, l) => l.l_orderkey.eq(o.o_orderkey))
    .join(nation, (c, n) => c.c_nationkey.eq(n.n_nationkey))
    .filter((c) => within(c.o_orderdate, '1993-10-01', '1994-01-01').and(c.l_returnflag.eq('R')))
    .groupBy('c_custkey', 'c_name', 'c_acctbal', 'c_phone', 'n_name', 'c_address', 'c_comment')
    .agg((c) => ({ revenue: sum(discountedPrice(c)) }))
    .select('c_custkey', 'c_name', 'revenue', 'c_acctbal', 'n_name', 'c_address', 'c_phone', 'c_comment')
    .orderBy(desc('revenue'))
    .limit(20);

const shippingModes = ({ orders, lineitem }: TpchTables): DataFrame =>
  orders
    .join(lineitem, (o, l) => o.o_orderkey.eq(l.l_orderkey))
    .filter((c) =>
      c.l_shipmode
        .isin('MAIL', 'SHIP')
        .and(c.l_commitdate.lt(c.l_receiptdate))
        .and(c.l_shipdate.lt(c.l_commitdate))
        .and(within(c.l_receiptdate, '1994-01-01', '1995-01-01')),
    )
    .groupBy('l_shipmode')
    .agg(({ o_orderpriority: priority }) => ({
      high_line_count: sum(when(priority.eq('1-URGENT').or(priority.eq('2-HIGH')), 1).otherwise(0)),
      low_line_count: sum(when(priority.notEqual('1-URGENT').and(priority.notEqual('2-HIGH')), 1).otherwise(0)),
    }))
    .orderBy('l_shipmode');

export const tpchQueries = {
  q01: pricingSummary,
  q03: shippingPriority,
  q05: localSupplierVolume,
  q06: revenueChange,
  q10: returnedItems,
  q12: shippingModes,
};
