SELECT year(day), month(day), count(*) FROM events GROUP BY 1, 2
