SELECT sum(levenshtein(o_comment, 'final deposits'))
FROM orders
