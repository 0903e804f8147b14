SELECT count(*), sum(e.amount + p.age) FROM events e JOIN people p ON e.sparse = p.sparse
