SELECT count(*), max(total) FROM (SELECT person, sum(amount) AS total FROM events GROUP BY person) t
