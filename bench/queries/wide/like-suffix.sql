SELECT count(*) FROM events WHERE email LIKE '%7@example.org'
