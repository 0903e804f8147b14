SELECT count(*) FROM (SELECT person, small FROM events EXCEPT SELECT id, age FROM people) t
