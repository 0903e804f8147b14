import fc from 'fast-check';
import { Quern } from 'quern';

const quern = new Quern({ threads: 1 });
afterAll(() => quern.close());

const { pattern } = fc.letrec<Record<'pattern' | 'piece', string>>((tie) => ({
  piece: fc.oneof(
    { maxDepth: 2 },
    fc
      .tuple(
        fc.constantFrom('a', 'b', '.', '\\d', '[^a]', '[a1 ]', '(?i:A)'),
        fc.constantFrom('', '', '+', '*', '?', '*?', '{2}', '{1,2}?'),
      )
      .map((parts) => parts.join('')),
    fc.constantFrom('^', '$', '\\b', '\\B'),
    fc.tuple(tie('pattern'), fc.constantFrom(')', ')?', '|b)', ')??')).map(([body, end]) => `(${body}${end}`),
  ),
  pattern: fc.array(tie('piece'), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join('')),
}));

const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'aaabbb11  A\né'), maxLength: 8 }), {
  seed: 1,
  numRuns: 150,
});

test('a constant pattern, which is compiled, agrees with one in a column', async () => {
  const calls = [
    'rlike(text, #)',
    'regexp_count(text, #)',
    'regexp_extract(text, #, 2)',
    "regexp_replace(text, #, '<$0|$2>')",
  ];
  const all = (argument: string) => `struct(${calls.join(', ').replaceAll('#', argument)})`;
  for (const [first, second] of fc.sample(fc.tuple(pattern, pattern), { seed: 1, numRuns: 40 })) {
    const written = `(${first})(${second})`;
    const table = quern.createDataFrame(texts.map((text) => ({ text, written })));
    const query = `SELECT * FROM :table WHERE ${all(':written')} <> ${all('written')}`;
    expect(await quern.sql(query, { table, written }).collect()).toEqual([]);
  }
});
