import fc from 'fast-check';
import { Quern } from 'quern';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const scalar = fc.constantFrom(
  ...[
    'null',
    'true',
    'false',
    '0',
    '-0',
    '01',
    '7',
    '-12',
    '1.50',
    '2.0',
    '0.00',
    '0.0001',
    '0.001',
    '12345678.5',
    '1e3',
  ],
  ...[
    '0.12345678901234567890',
    '""',
    '"tea"',
    '"a longer text, with é in it"',
    '"\\n\\u00e9"',
    '"\\q"',
    "'single'",
    '"\t"',
  ],
);
const key = fc.constantFrom('"a"', '"b"', '"ab"', '"\\u0061"');
const comma = fc.constantFrom(',', ', ');

const { json } = fc.letrec((tie) => ({
  json: fc.oneof({ maxDepth: 3 }, scalar, tie('array'), tie('object'), tie('object')),
  array: fc.tuple(fc.array(tie('json'), { maxLength: 3 }), comma).map(([items, between]) => `[${items.join(between)}]`),
  object: fc
    .tuple(fc.array(fc.tuple(key, tie('json')), { maxLength: 3 }), comma)
    .map(([members, between]) => `{${members.map((member) => member.join(':')).join(between)}}`),
}));

const texts = fc.sample(json, { seed: 4, numRuns: 3000 }).map(String);
const damaged = texts.map(
  (text, i) => text.slice(0, i % text.length) + (i % 2 ? '' : text.slice((i % text.length) + 1)),
);

test.each(['$', '$.a', '$[1]', '$.a.b', '$.b[0]', '$[0].ab'])(
  'the kernel for the constant path %s agrees with the general parser',
  async (path) => {
    const table = quern.createDataFrame([...texts, ...damaged].map((text) => ({ text, path })));
    const rows = await quern
      .sql(`SELECT text, get_json_object(text, '${path}') quick, get_json_object(text, path) general FROM ?`, [table])
      .collect();
    expect(rows.filter(({ quick, general }) => quick !== general)).toEqual([]);
    expect(rows.filter(({ quick }) => quick !== null).length).toBeGreaterThan(10);
  },
);

async function disagreements(quick: string, general: string): Promise<unknown[]> {
  const table = quern.createDataFrame([...texts, ...damaged].map((text) => ({ text })));
  const rows = await quern
    .sql(`SELECT text, string(${quick}) quick, string(${general}) general FROM ?`, [table])
    .collect();
  expect(new Set(rows.map((row) => row.quick)).size).toBeGreaterThan(3);
  return rows.filter((row) => row.quick !== row.general);
}

// Generated code leaves a text that starts with a comment to the general parser.
test.each([
  'a STRING, b DOUBLE, ab BOOLEAN',
  'a ARRAY<INT>, b STRUCT<a: DECIMAL(5,2), b: FLOAT>',
  'MAP<STRING, STRING>',
  'ARRAY<STRUCT<a: BIGINT>>',
])('from_json reads %s the same compiled or not', async (schema) => {
  const general = `from_json('/**/' || nullif(trim(text), ''), '${schema}', map('allowComments', 'true'))`;
  expect(await disagreements(`from_json(text, '${schema}')`, general)).toEqual([]);
});

test.each(['a STRING, b DOUBLE, ab BOOLEAN', 'MAP<STRING, ARRAY<DECIMAL(9,2)>>', 'ARRAY<STRING>'])(
  'to_json writes %s the same compiled or not',
  async (schema) => {
    const compact = (options: string) => `translate(to_json(from_json(text, '${schema}'), ${options}), ' \\n', '')`;
    expect(await disagreements(compact('map()'), compact("map('pretty', 'true')"))).toEqual([]);
  },
);
