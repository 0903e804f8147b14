SELECT max(regexp_extract(o_comment, '([a-z]+)ly ([a-z]+)', 2))
FROM orders
