SELECT sum(round(o_totalprice, 1)), sum(floor(o_totalprice)), max(round(CAST(o_totalprice AS DOUBLE), 1)), max(ceil(CAST(o_totalprice AS DOUBLE)))
FROM orders
