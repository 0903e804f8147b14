SELECT count(*) FROM (SELECT ticket FROM events UNION SELECT ticket FROM receipts) t
