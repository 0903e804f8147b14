SELECT max(left(o_comment, 9)), max(right(o_comment, 9)), max(split_part(o_comment, ' ', 3))
FROM orders
