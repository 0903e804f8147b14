SELECT place.zone, sum(place.floor) FROM events GROUP BY 1
