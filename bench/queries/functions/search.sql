SELECT sum(instr(o_comment, 'the')), sum(ascii(o_comment)), count(CASE WHEN o_comment ILIKE '%Final%' THEN 1 END)
FROM orders
