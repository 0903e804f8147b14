const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** Words that go on with a query, and so are never read as an alias that has no AS. */
export const CLAUSE_WORDS = words(
  'FROM WHERE GROUP HAVING WINDOW QUALIFY ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT EXCEPT MINUS ' +
    'JOIN INNER LEFT RIGHT FULL CROSS SEMI ANTI NATURAL ON USING LATERAL PIVOT UNPIVOT TABLESAMPLE SELECT INSERT',
);

/** Words that cannot start an expression. Spark allows some of them as names, at the price of puzzling errors. */
export const NOT_EXPRESSIONS = words('SELECT FROM WHERE HAVING UNION JOIN ON AND OR AS THEN ELSE WHEN');

/** Words that start a query. */
export const QUERY_WORDS = words('SELECT WITH VALUES FROM TABLE');
