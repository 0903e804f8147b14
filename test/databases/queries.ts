/** Random queries over the tables `db.a` and `db.b`. */
import fc from 'fast-check';

const LITERALS = {
  k: ['0', '1', '2', '3', '-1', '2147483647'],
  s: ["'oak'", "'OAK'", "'oak '", "''", "'o'", "'ü'", "'u'", "'～'", "'😀'", "'%'", "'\\'?'"],
  d: ['0D', '-0D', '1.5D', '0.1D', "double('NaN')", "double('Infinity')"],
  m: ['0', '1.25', '-3.50', '99999999.99', '1.255'],
  day: ["DATE'2024-02-29'", "DATE'1969-12-31'", "DATE'+12000-01-01'"],
  at: ["TIMESTAMP'2024-03-31 01:30:00.000001Z'", "TIMESTAMP'2024-03-31 01:30:00Z'"],
  flag: ['true', 'false'],
};

const names = Object.keys(LITERALS) as (keyof typeof LITERALS)[];
const column = fc.constantFrom(...names);
const operator = fc.constantFrom('=', '<>', '<', '<=', '>', '>=', '<=>');

function conditionOn(table: string): fc.Arbitrary<string> {
  const simple = column.chain((name) => {
    const [subject, value] = [`${table}.${name}`, fc.constantFrom(...LITERALS[name])];
    return fc.oneof(
      { weight: 4, arbitrary: fc.tuple(operator, value).map((parts) => `${subject} ${parts.join(' ')}`) },
      fc.array(value, { minLength: 2, maxLength: 3 }).map((values) => `${subject} IN (${values})`),
      fc.constantFrom(`${subject} IS NULL`, `${subject} IS NOT NULL`, `${subject} NOT IN (${LITERALS[name][0]}, NULL)`),
      fc
        .constantFrom("s LIKE 'o%'", "s LIKE 'O_K'", 'm * 2 > 2.5', 'k / 2 = 0.5', 'id > k', 'm + 1 < id')
        .map((text) => `${table}.${text.replace(/ (k|id)$/, ` ${table}.$1`)}`),
    );
  });
  const pair = fc.tuple(simple, fc.constantFrom('AND', 'OR'), simple).map((parts) => `(${parts.join(' ')})`);
  return fc.oneof(
    simple,
    pair,
    fc.oneof(simple, pair).map((text) => `NOT (${text})`),
  );
}

const aggregate = fc.oneof(
  fc.constantFrom('count(*)', 'sum(a.k)', 'sum(a.m)', 'sum(a.m * a.k)', 'avg(a.m)', 'count(*) FILTER (WHERE a.flag)'),
  fc
    .tuple(
      fc.constantFrom('min(', 'max(', 'count(', 'count(DISTINCT '),
      column.filter((name) => name !== 'd'),
    )
    .map(([call, name]) => `${call}a.${name})`),
);

export const queries: fc.Arbitrary<string> = fc
  .record({
    first: conditionOn('a'),
    second: conditionOn('b'),
    key: column,
    call: aggregate,
    order: fc.constantFrom('', 'DESC', 'NULLS LAST', 'DESC NULLS FIRST'),
    join: fc.constantFrom('JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'),
    filtering: fc.constantFrom('SEMI', 'ANTI'),
    on: fc.constantFrom('a.k = b.id', 'a.id = b.k', 'a.s = b.s', 'a.m = b.m'),
  })
  .chain(({ first, second, key, call, order, join, filtering, on }) =>
    fc.constantFrom(
      `SELECT * FROM db.a WHERE ${first}`,
      `SELECT ${call} FROM db.a WHERE ${first}`,
      `SELECT a.${key}, ${call} FROM db.a WHERE ${first} GROUP BY 1`,
      `SELECT a.s, ${call} FROM db.a GROUP BY 1 HAVING count(*) > 1`,
      `SELECT collect_list(id) FROM (SELECT id FROM db.a WHERE ${first} ORDER BY a.${key} ${order}, id LIMIT 4)`,
      `SELECT a.id, b.id, b.${key} FROM db.a ${join} db.b ON ${on} AND ${second} WHERE ${first}`,
      `SELECT b.${key}, ${call} FROM db.a ${join} db.b ON ${on} AND ${second} GROUP BY 1`,
      `SELECT a.id FROM db.a ${filtering} JOIN db.b ON ${on} AND ${second}`,
    ),
  );
