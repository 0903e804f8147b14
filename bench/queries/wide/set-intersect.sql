SELECT count(*) FROM (SELECT email FROM events WHERE small < 10 INTERSECT SELECT email FROM people WHERE age < 50) t
