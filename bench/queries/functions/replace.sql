SELECT max(replace(o_comment, 'the', 'a')), max(replace(o_comment, ' ', '__'))
FROM orders
