SELECT id, kind, price FROM events ORDER BY price DESC, id LIMIT 100
