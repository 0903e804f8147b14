SELECT sum(o_totalprice * 2 - o_custkey), sum(abs(o_custkey - 70000)), sum(o_orderkey % 7)
FROM orders
