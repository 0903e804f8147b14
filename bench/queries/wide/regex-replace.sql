SELECT sum(length(regexp_replace(note, '^[a-z]+ ', ''))) FROM events
