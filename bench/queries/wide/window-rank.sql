SELECT count(*), sum(amount) FROM (SELECT amount, rank() OVER (PARTITION BY person ORDER BY price DESC) AS place FROM events) t WHERE place <= 2
