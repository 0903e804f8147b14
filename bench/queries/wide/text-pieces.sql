SELECT upper(substring(note, 1, 3)), sum(length(email || kind)) FROM events GROUP BY 1
