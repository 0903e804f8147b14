SELECT kind, count(*), min(price), max(price) FROM events GROUP BY kind
