SELECT regexp_extract(email, '@([a-z]+)[.]([a-z]+)', 2) AS domain, count(*) FROM events GROUP BY 1
