/** Rows with the values that pushdown gets wrong: NULLs, NaN, letter case, blanks, and text beyond 16 bits. */
export const SAMPLE = `
  SELECT int(id) AS id, element_at(array(1, 2, NULL, 3, 1, -1, 2147483647), int(id % 7) + 1) AS k,
    element_at(array('oak', 'OAK', 'oak ', NULL, 'ü', 'u', '～', '😀', '%', 'a_', '\\'?'), int(id % 11) + 1) AS s,
    element_at(array(0D, 1.5D, NULL, 0.1D, double('NaN')), int(id % 5) + 1) AS d,
    element_at(array(1.25, NULL, -3.5, 99999999.99), int(id % 4) + 1) AS m,
    if(id % 9 = 0, NULL, date_add(DATE'1969-12-20', int(id))) AS day,
    TIMESTAMP'2024-03-31 01:30:00.000001Z' + make_dt_interval(0, 0, int(id)) AS at,
    nullif(id % 3, 2) = 1 AS flag
  FROM range(60)`;

export const NESTED_SAMPLE = `
  SELECT *, if(id % 8 = 0, NULL, struct(s, if(id % 6 = 0, NULL, struct(k, array(id) AS ids)) AS inner)) AS outer
  FROM (${SAMPLE})`;

/** For a longer run, set QUERN_CONNECTOR_QUERIES. */
export const KIT_OPTIONS = { queries: Number(process.env.QUERN_CONNECTOR_QUERIES ?? 15), seed: 1 };
