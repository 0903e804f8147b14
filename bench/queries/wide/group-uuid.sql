SELECT count(*), max(total) FROM (SELECT uuid, sum(amount) AS total FROM events GROUP BY uuid) t
