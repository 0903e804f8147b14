SELECT skewed, count(*) AS n FROM events GROUP BY skewed ORDER BY n DESC, skewed LIMIT 10
