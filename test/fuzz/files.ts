/** Damaged files, from the fixtures and from what Quern and DuckDB write. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { range } from '../../core/collections.ts';
import type { Schema } from '../../core/types.ts';
import { Quern } from '../../dataframe/index.ts';
import type { Random } from '../generated/random.ts';
import { damageBytes, damageText } from './mutations.ts';
import { AS_ARRAYS, OPTIONS, type Target, testFolder } from './target.ts';

const ROWS = 150;

/** A file has few columns, so that a case is quick and its damage is likely to be read. */
const COLUMN_GROUPS = [
  'nullif(id % 5, 0) AS few, id * id * 1000003 AS wide, id % 3 = 0 AS flag, CAST(id % 100 AS TINYINT) AS tiny',
  `'blå, "' || id * 7919 AS text, nullif('kind ' || id % 4, 'kind 0') AS kind`,
  'CAST(id / 8 AS DOUBLE) AS ratio, CAST(id / 4 AS DECIMAL(9,2)) AS price, CAST(id * 1e20 AS DECIMAL(38,4)) AS vast',
  "DATE '2024-01-01' + CAST(id AS INT) AS day, CAST(DATE '1969-12-01' + CAST(id AS INT) AS TIMESTAMP) AS moment",
];
const NESTED = {
  quern: "array(id, NULL, id % 3) AS list, named_struct('a', id, 'b', array('x' || id)) AS pair, map('k', id) AS keyed",
  duck: "[id, NULL, id % 3] AS list, {a: id, b: ['x' || id]} AS pair, MAP {'k': id} AS keyed",
};

/** Filters take other paths through a reader: they use statistics, and decode only some rows. */
const CONDITIONS = ['true', 'true', 'rand(1) < 0.2', 'id > 100', 'id = 7'];

type Source = (quern: Quern, folder: string) => Promise<string[]>;

const written =
  (format: string, compressions: readonly (string | undefined)[]): Source =>
  async (quern, folder) => {
    const paths: string[] = [];
    for (const [group, columns] of [...COLUMN_GROUPS, NESTED.quern].entries()) {
      for (const compression of compressions) {
        const path = join(folder, `quern-${group}-${compression ?? 'plain'}.${format}`);
        const { write } = quern.sql(`SELECT id, ${columns} FROM range(${ROWS})`);
        await write.options(compression ? { compression } : {}).save(path);
        paths.push(path);
      }
    }
    return paths;
  };

/** Its second version has the delta encodings and split streams. */
const duckParquet: Source = async (_, folder) => {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const duck = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const paths: string[] = [];
  for (const [group, columns] of [...COLUMN_GROUPS, NESTED.duck].entries()) {
    for (const [version, codec] of [
      ['v1', 'uncompressed'],
      ['v2', 'uncompressed'],
      ['v1', 'snappy'],
      ['v2', 'lz4_raw'],
    ]) {
      const path = join(folder, `duck-${group}-${version}-${codec}.parquet`);
      const rows = `SELECT id, ${columns} FROM range(${ROWS}) t(id)`;
      await duck.run(`COPY (${rows}) TO '${path}' (PARQUET_VERSION ${version}, COMPRESSION ${codec})`);
      paths.push(path);
    }
  }
  return paths;
};

/** Small pages of the second version, with an index of them. */
const indexedParquet: Source = async (_, folder) => {
  const { parquetWriteBuffer } = await import('hyparquet-writer');
  const ids = range(ROWS);
  return (['UNCOMPRESSED', 'SNAPPY'] as const).map((codec) => {
    const path = join(folder, `indexed-${codec}.parquet`);
    const columnData = [
      { name: 'id', type: 'INT32' as const, data: ids, columnIndex: true },
      { name: 'tag', type: 'STRING' as const, data: ids.map((id) => (id % 9 ? `tag ${id}` : null)), columnIndex: true },
    ];
    writeFileSync(path, new Uint8Array(parquetWriteBuffer({ columnData, codec, rowGroupSize: 120, pageSize: 150 })));
    return path;
  });
};

const fixtures =
  (format: string): Source =>
  async () => {
    const folder = fileURLToPath(testFolder(`fixtures/${format}`));
    return readdirSync(folder).flatMap((name) => (name.endsWith(`.${format}`) ? join(folder, name) : []));
  };

const files =
  (damage: (random: Random, bytes: Buffer) => Buffer, ...sources: Source[]): Target =>
  async (folder) => {
    const quern: Quern = new Quern(OPTIONS);
    const sound: { path: string; bytes: Buffer; schema: Schema }[] = [];
    const reader = (path: string) => quern.read.format(extname(path).slice(1));
    for (const source of sources) {
      for (const path of await source(quern, folder)) {
        const { schema } = await reader(path).load(path).collectValues();
        sound.push({ path, bytes: readFileSync(path), schema });
      }
    }
    let copies = 0;
    return (random) => {
      const { path, bytes, schema } = random.pick(sound);
      const hasIds = schema[0]?.name === 'id';
      const input = damage(random, bytes);
      const condition = random.pick(CONDITIONS.filter((each) => hasIds || !each.includes('id')));
      const isDeclared = random.chance(0.3);
      return {
        origin: `${basename(path)} WHERE ${condition}${isDeclared ? ', with its schema declared' : ''}`,
        input,
        async run() {
          const copy = join(folder, `damaged-${copies++}${extname(path)}`);
          writeFileSync(copy, input);
          const rows = (isDeclared ? reader(path).schema(schema) : reader(path)).load(copy);
          return rows
            .filter(condition)
            .collect(AS_ARRAYS)
            .finally(() => rmSync(copy));
        },
      };
    };
  };

const footerStart = (bytes: Buffer): number => bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);

const textOrBytes = (random: Random, bytes: Buffer): Buffer =>
  random.chance(0.3) ? damageBytes(random, bytes) : Buffer.from(damageText(random, bytes.toString()));

export const FILE_TARGETS = {
  // Quern's own pages have checksums, which damage would not get past.
  'parquet-pages': files(
    (random, bytes) => damageBytes(random, bytes, 4, footerStart(bytes)),
    duckParquet,
    indexedParquet,
  ),
  'parquet-footers': files(
    (random, bytes) => damageBytes(random, bytes, footerStart(bytes)),
    written('parquet', ['zstd']),
    duckParquet,
    indexedParquet,
  ),
  orc: files(damageBytes, fixtures('orc')),
  avro: files(damageBytes, written('avro', ['none', 'deflate'])),
  arrow: files(damageBytes, written('arrow', [undefined]), fixtures('arrow')),
  csv: files(textOrBytes, written('csv', [undefined])),
  json: files(textOrBytes, written('json', [undefined])),
};
