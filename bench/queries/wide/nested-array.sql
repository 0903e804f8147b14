SELECT count(*) FROM events WHERE array_contains(tags, 7)
