SELECT sum(year(o_orderdate)), sum(month(o_orderdate)), max(CAST(date_trunc('month', o_orderdate) AS DATE))
FROM orders
