SELECT count(*) FROM events e WHERE NOT EXISTS (SELECT 1 FROM receipts r WHERE r.ticket = e.ticket AND r.amount > 500)
