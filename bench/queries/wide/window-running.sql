SELECT max(total) FROM (SELECT sum(amount) OVER (PARTITION BY small ORDER BY id) AS total FROM events) t
