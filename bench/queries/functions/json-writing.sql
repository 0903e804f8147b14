SELECT max(to_json(struct(o_orderkey, o_comment, o_orderdate)))
FROM orders
-- DuckDB
SELECT max(to_json(struct_pack(o_orderkey, o_comment, o_orderdate))::VARCHAR)
FROM orders
