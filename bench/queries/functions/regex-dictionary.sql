SELECT max(regexp_extract(o_clerk, '#0*([0-9]+)', 1))
FROM orders
