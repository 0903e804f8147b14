SELECT p.city, sum(e.amount) AS total FROM events e JOIN people p ON e.person = p.id GROUP BY p.city ORDER BY total DESC, p.city LIMIT 10
