SELECT count(rare), sum(rare), sum(coalesce(rare, small)), count(*) FILTER (WHERE rare IS NULL) FROM events
