SELECT sum(abs(step)) FROM (SELECT amount - lag(amount) OVER (PARTITION BY person ORDER BY id) AS step FROM events) t
