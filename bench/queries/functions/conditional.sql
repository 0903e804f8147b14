SELECT sum(CASE WHEN o_custkey > 70000 THEN o_orderkey ELSE 0 END), sum(coalesce(nullif(o_custkey % 3, 0), 7))
FROM orders
