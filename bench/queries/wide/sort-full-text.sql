SELECT sum(id * (place % 7)) FROM (SELECT id, row_number() OVER (ORDER BY email, id) AS place FROM events) t
