SELECT count(*), max(n) FROM (SELECT kind, day, person, count(*) AS n FROM events GROUP BY kind, day, person) t
