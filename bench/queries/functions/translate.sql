SELECT max(translate(o_comment, 'abc', 'xyz'))
FROM orders
