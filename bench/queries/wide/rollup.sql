SELECT kind, small, sum(amount) FROM events GROUP BY ROLLUP (kind, small)
