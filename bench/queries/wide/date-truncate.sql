SELECT count(*), max(n) FROM (SELECT date_trunc('hour', moment), count(*) AS n FROM events GROUP BY 1) t
