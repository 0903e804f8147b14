SELECT kind, small, count(*), sum(price) FROM events GROUP BY kind, small
