import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Quern } from 'quern';
import { damagedCopies } from '../support/damage.ts';
import { scratchFiles } from '../support/scratch-files.ts';

const folder = fileURLToPath(new URL('../fixtures/orc/', import.meta.url));
const quern = new Quern({ threads: 1, files: [folder] });
const { save, remove } = scratchFiles('orc');

afterAll(async () => {
  await quern.close();
  remove();
});

/** Each file, with the statement from which Spark wrote it. */
const STATEMENTS = new Map(
  readFileSync(`${folder}statements.sql`, 'utf8')
    .split('\n\n')
    .flatMap((paragraph) => {
      const [comment, ...lines] = paragraph.trim().split('\n');
      return (comment.match(/[\w-]+\.orc\b/g) ?? []).map((name) => [name, lines.join('\n').slice(0, -1)]);
    }),
);

async function contents(frame) {
  const { schema, rows } = await frame.collectValues();
  return { columns: schema.map(({ name, type }) => ({ name, type: type.kind })), rows };
}

test.each([...STATEMENTS])('reads %s as Spark wrote it', async (name, statement) => {
  expect(await contents(quern.read.orc(folder + name))).toEqual(await contents(quern.sql(statement)));
});

test.each([
  'id = 7321',
  'id IN (3, 2500, 4999, 11999)',
  "kind = 'k8' OR kind = 'k2'",
  'kind IS NULL AND id > 10500',
  'id % 4000 = 3999',
  'id < 0',
])('skips to the rows where %s', async (condition) => {
  const matching = (from) => contents(quern.sql(`SELECT * FROM ${from} WHERE ${condition}`));
  expect(await matching(`'${folder}stripes.orc'`)).toEqual(await matching(`(${STATEMENTS.get('stripes.orc')})`));
});

test('reads only the row group that its statistics allow', async () => {
  const plan = await quern.read.orc(`${folder}stripes.orc`).where('id = 7321').explain('analyze');
  expect(plan).toMatch(/Scan.*\b1,?000\b/);
});

test.each(['real > 1000', 'price = 3.75', "day < DATE'1969-12-03'", "at > TIMESTAMP'1970-01-01 13:00:00'"])(
  'keeps the rows where %s',
  async (condition) => {
    const ids = (frame) => frame.where(condition).select('id').collect();
    const expected = await ids(quern.sql(STATEMENTS.get('types.orc')));
    expect(expected).not.toEqual([]);
    expect(await ids(quern.read.orc(`${folder}types.orc`))).toEqual(expected);
  },
);

test('merges the columns of several files by name', async () => {
  const rows = await quern.read
    .orc([`${folder}zlib.orc`, `${folder}stripes.orc`])
    .where('id = 5')
    .collect();
  expect(rows).toEqual([
    { id: 5, name: 'row number 5', kind: null, flag: null, list: null },
    { id: 5, name: null, kind: 'k0', flag: true, list: [5] },
  ]);
});

test.each(['types.orc', 'none.orc', 'lzo.orc', 'lz4.orc'])(
  'damage to %s gives rows or an error that names the file',
  async (name) => {
    let failures = 0;
    for (const copy of damagedCopies(readFileSync(folder + name), 30)) {
      const path = save(copy);
      await quern.read
        .orc(path)
        .collectValues()
        .catch((error) => {
          failures++;
          expect(error.message).toContain(path);
          expect(error.cause).not.toBeInstanceOf(WebAssembly.RuntimeError);
        });
    }
    expect(failures).toBeGreaterThan(0);
  },
);
