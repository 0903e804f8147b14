SELECT count(DISTINCT sparse) FROM events
