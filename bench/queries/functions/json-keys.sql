SELECT sum(size(json_object_keys(j)))
FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders)
-- DuckDB
SELECT sum(len(json_keys(j)))
FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders)
