SELECT max(printf('%08d-%s', o_orderkey, o_orderstatus))
FROM orders
