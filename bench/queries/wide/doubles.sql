SELECT small, stddev_samp(price), corr(price, amount), sum(price * price / (1 + amount)) FROM events WHERE price > 100.5 GROUP BY small
