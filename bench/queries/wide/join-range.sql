SELECT b.id % 10, count(*) FROM events e JOIN bands b ON e.price >= b.low AND e.price < b.high GROUP BY b.id % 10
