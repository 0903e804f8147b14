SELECT kind, count(DISTINCT person), count(DISTINCT day), sum(amount) FROM events GROUP BY kind
