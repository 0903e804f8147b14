SELECT sum(r.id), max(r.clerk), max(r.price)
FROM (SELECT from_json(j, 'id BIGINT, clerk STRING, price DOUBLE') AS r FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders))
-- DuckDB
SELECT sum(r.id), max(r.clerk), max(r.price)
FROM (SELECT from_json(j, '{"id": "BIGINT", "clerk": "VARCHAR", "price": "DOUBLE"}') AS r FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders))
