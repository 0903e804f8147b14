SELECT max(hex(o_orderkey))
FROM orders
