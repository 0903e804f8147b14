SELECT max(upper(o_comment)), max(lower(o_comment))
FROM orders
