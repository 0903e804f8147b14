SELECT count(*) FROM events WHERE note LIKE '%late%parcel%'
