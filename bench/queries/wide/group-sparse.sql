SELECT count(*), max(total) FROM (SELECT sparse, sum(amount) AS total FROM events GROUP BY sparse) t
