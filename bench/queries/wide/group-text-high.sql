SELECT count(*), max(n) FROM (SELECT email, count(*) AS n FROM events GROUP BY email) t
