import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Quern } from 'quern';

const quern = new Quern({ threads: 2 });
let folder: string;
const at = (name: string) => join(folder, name);
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'quern-safety-'));
});
afterEach(() => rmSync(folder, { recursive: true }));
afterAll(() => quern.close());

const rows = (values: string) => quern.sql(`SELECT * FROM VALUES ${values} t(n, k)`);
const numbersIn = async (name: string) => (await quern.read.load(at(name)).collect()).map(({ n }) => n).sort();
const failsWith = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code });

test('has the save modes of Spark', async () => {
  await rows("(1, 'a')").write.parquet(at('out'));
  await failsWith(rows("(2, 'a')").write.parquet(at('out')), 'PATH_ALREADY_EXISTS');
  await rows("(3, 'a')").write.mode('ignore').parquet(at('out'));
  await rows("(4, 'a')").write.mode('append').parquet(at('out'));
  expect(await numbersIn('out')).toEqual([1, 4]);
  await rows("(5, 'a')").write.mode('overwrite').csv(at('out'));
  expect(await numbersIn('out')).toEqual([5]);
  expect(readdirSync(folder)).toEqual(['out']);
});

describe.each(['out', 'out.parquet', 'out.csv'])('overwriting %s', (name) => {
  beforeEach(() => rows("(1, 'a'), (2, 'b')").write.save(at(name)));
  const overwrite = (expression: string) =>
    quern.read.load(at(name)).selectExpr(`${expression} AS n`).write.mode('overwrite').save(at(name));

  test('from itself works, and keeps its permissions', async () => {
    chmodSync(at(name), 0o700);
    await overwrite('n + 5');
    expect(await numbersIn(name)).toEqual([6, 7]);
    expect(statSync(at(name)).mode & 0o777).toBe(0o700);
  });

  test('leaves the old data whole if the query fails', async () => {
    await failsWith(overwrite('1 / (n - 2)'), 'DIVIDE_BY_ZERO');
    expect(await numbersIn(name)).toEqual([1, 2]);
    expect(readdirSync(folder)).toEqual([name]);
  });

  test('with no rows keeps the columns', async () => {
    await rows("(1, 'a')").limit(0).write.mode('overwrite').save(at(name));
    const { schema, rows: found } = await quern.read.load(at(name)).collectValues();
    expect([schema.map((field) => field.name), found]).toEqual([['n', 'k'], []]);
  });
});

test('a process that is killed half way leaves the old data whole', async () => {
  await rows("(1, 'a')").write.csv(at('out'));
  const program = `
    import { readdirSync } from 'node:fs';
    import { Quern } from 'quern';
    const hasWritten = () => readdirSync(process.argv[1], { recursive: true }).some((name) => /staging.*part-/.test(name));
    setInterval(() => hasWritten() && process.kill(process.pid, 'SIGKILL'), 1);
    await new Quern({ threads: 1 }).sql('SELECT id AS n FROM range(100000000)').write.mode('overwrite').csv(process.argv[1] + '/out');`;
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', program, folder]).signal).toBe('SIGKILL');
  expect(await numbersIn('out')).toEqual([1]);
});

test('the next write puts back a folder that was set aside by a killed one', async () => {
  await rows("(1, 'a')").write.parquet(at('out'));
  renameSync(at('out'), at('.out.replaced'));
  await rows("(2, 'a')").write.mode('append').parquet(at('out'));
  expect(await numbersIn('out')).toEqual([1, 2]);
});

describe('partitions', () => {
  const byKey = (values: string) => rows(values).write.partitionBy('k');

  test('give each value a folder of its own, inside the dataset', async () => {
    await byKey("(1, '007'), (2, '7'), (3, NULL), (4, ''), (5, '../x'), (6, '__HIVE_DEFAULT_PARTITION__')").parquet(
      at('out'),
    );
    expect(readdirSync(at('out')).sort()).toEqual([
      'k=',
      'k=%5F_HIVE_DEFAULT_PARTITION__',
      'k=..%2Fx',
      'k=007',
      'k=7',
      'k=__HIVE_DEFAULT_PARTITION__',
    ]);
    expect(await numbersIn('out/k=007')).toEqual([1]);
  });

  test('that an overwrite does not write are deleted or kept only on request', async () => {
    await byKey("(1, 'a'), (2, 'b')").parquet(at('out'));
    const writer = byKey("(3, 'b')").mode('overwrite');
    await failsWith(writer.parquet(at('out')), 'OVERWRITE_DELETES_PARTITIONS');
    await failsWith(rows("(3, 'b')").write.mode('overwrite').parquet(at('out')), 'OVERWRITE_DELETES_PARTITIONS');
    expect(await numbersIn('out')).toEqual([1, 2]);
    await writer.parquet(at('out'), { partitionOverwriteMode: 'dynamic' });
    expect(await numbersIn('out')).toEqual([1, 3]);
    await writer.parquet(at('out'), { partitionOverwriteMode: 'STATIC' });
    expect(await numbersIn('out')).toEqual([3]);
  });

  test('and the format must be those of the dataset that is added to', async () => {
    await byKey("(1, 'a')").parquet(at('out'));
    await failsWith(rows("(2, 'a')").write.mode('append').parquet(at('out')), 'DATASET_LAYOUT_MISMATCH');
    await failsWith(byKey("(2, 'a')").mode('append').csv(at('out')), 'DATASET_LAYOUT_MISMATCH');
  });
});

test.each(['notes.txt', 'sales.parquet', '.env', 'old/part-00000-x.parquet'])(
  'a folder with %s is not overwritten',
  async (name) => {
    mkdirSync(at('out/old'), { recursive: true });
    writeFileSync(at(`out/${name}`), 'mine');
    await failsWith(rows("(1, 'a')").write.mode('overwrite').parquet(at('out')), 'FOREIGN_FILES');
    expect(readFileSync(at(`out/${name}`), 'utf8')).toBe('mine');
  },
);

test('a write that cannot be what was meant is refused', async () => {
  const { write } = rows("(1, 'a')");
  await expect(write.csv(at('out.parquet'))).rejects.toThrow(/extension/);
  await expect(write.csv(at('out'), { heder: true })).rejects.toThrow(/closest is `header`/);
  await expect(write.partitionBy('k').csv(at('out.csv'))).rejects.toThrow(/cannot be partitioned/);
  await failsWith(write.partitionBy('z').csv(at('out')), 'PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA');
  await failsWith(quern.sql('SELECT 1 AS a, 2 AS A').write.csv(at('out')), 'COLUMN_ALREADY_EXISTS');
  expect(readdirSync(folder)).toEqual([]);
});

test.each(['parquet', 'arrow', 'avro'])('an append that would make %s files unreadable is refused', async (format) => {
  const append = (values: string) => rows(values).write.mode('append').format(format).save(at('out'));
  await append('(1, 1)');
  await append('(2L, 1)');
  await failsWith(append("('three', 1)"), 'DATASET_SCHEMA_MISMATCH');
  expect(await numbersIn('out')).toEqual([1, 2]);
});

test('the name of a file that cannot be written does not become a folder', async () => {
  await failsWith(rows('(1, 1)').write.save(at('out.xlsx')), 'INVALID_ARGUMENT');
  expect(readdirSync(folder)).toEqual([]);
});
