SELECT max(get_json_object(j, '$.clerk'))
FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders)
-- DuckDB
SELECT max(json_extract_string(j, '$.clerk'))
FROM (SELECT '{"id": ' || o_orderkey || ', "clerk": "' || o_clerk || '", "price": ' || o_totalprice || ', "tags": [1, 2]}' AS j FROM orders)
