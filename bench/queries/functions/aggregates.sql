SELECT count(o_comment), sum(o_totalprice), min(o_orderdate), avg(o_custkey), stddev(o_custkey)
FROM orders
