SELECT sum(o_orderkey & o_custkey), sum(o_orderkey | 255), sum(o_orderkey >> 3), sum(bit_count(o_orderkey))
FROM orders
