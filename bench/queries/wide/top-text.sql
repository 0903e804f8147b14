SELECT id, note FROM events ORDER BY note, id LIMIT 100
