SELECT count(*), sum(p.age) FROM events e JOIN people p ON e.uuid = p.uuid
