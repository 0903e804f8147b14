SELECT max(CAST(o_orderkey AS STRING)), max(CAST(o_totalprice AS DOUBLE)), max(CAST(CAST(o_custkey AS STRING) AS INT))
FROM orders
