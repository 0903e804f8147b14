SELECT small, count(*), sum(amount), avg(price) FROM events GROUP BY small
