SELECT count(DISTINCT email) FROM events
