SELECT max(lpad(o_comment, 60, '*')), max(concat_ws('-', o_orderstatus, o_comment, o_clerk)), max(repeat(o_comment, 2))
FROM orders
