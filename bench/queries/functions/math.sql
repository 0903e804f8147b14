SELECT max(sqrt(CAST(o_totalprice AS DOUBLE))), max(ln(CAST(o_totalprice AS DOUBLE))), max(sin(CAST(o_totalprice AS DOUBLE))), max(pow(CAST(o_totalprice AS DOUBLE), 1.5))
FROM orders
