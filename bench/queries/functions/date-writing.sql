SELECT max(date_format(t, 'dd MMM yyyy HH:mm')), max(date_format(t, 'yyyy.DDD x'))
FROM (SELECT CAST(o_orderdate AS TIMESTAMP) AS t FROM orders)
-- DuckDB
SELECT max(strftime(t, '%d %b %Y %H:%M')), max(strftime(t, '%Y.%j %z'))
FROM (SELECT CAST(o_orderdate AS TIMESTAMP) AS t FROM orders)
