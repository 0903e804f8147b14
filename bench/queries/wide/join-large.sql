SELECT count(*), sum(e.amount - r.amount) FROM events e JOIN receipts r ON e.ticket = r.ticket
