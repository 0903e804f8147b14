SELECT count(*), count(p.age) FROM events e LEFT JOIN people p ON e.rare = p.id AND p.age > 40
