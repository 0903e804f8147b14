SELECT count(*), sum(p.age) FROM events e JOIN people p ON e.skewed = p.id
