SELECT sum(length(trim(o_comment))), sum(length(rtrim(o_comment)))
FROM orders
