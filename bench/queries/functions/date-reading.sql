SELECT max(to_timestamp(o_orderdate || ' 10:30+0100', 'yyyy-MM-dd[ HH:mmZ]'))
FROM orders
-- DuckDB
SELECT max(strptime(o_orderdate || ' 10:30+0100', '%Y-%m-%d %H:%M%z'))
FROM orders
