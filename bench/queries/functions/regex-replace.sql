SELECT max(regexp_replace(o_comment, '^[a-z]+ ', '_'))
FROM orders
