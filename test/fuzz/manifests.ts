/** The fixture's warehouse, with its last manifest or a segment's index damaged. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Quern } from '../../dataframe/index.ts';
import { dataFolder, indexPath, manifestFolder } from '../../sources/warehouse/paths.ts';
import { damageText } from './mutations.ts';
import { AS_ARRAYS, OPTIONS, type Target, testFolder } from './target.ts';

const QUERIES = [
  'SELECT * FROM shop.sales',
  "SELECT item FROM shop.sales WHERE id = 3 AND year > 2000 AND item > 'a' AND price < 100",
  'SELECT price, id FROM shop.sales ORDER BY price DESC LIMIT 3',
  'SELECT id, count(*) FROM shop.sales GROUP BY id',
  'SELECT * FROM shop.totals',
  'DESCRIBE EXTENDED shop.sales',
];

export const manifestsTarget: Target = async (warehouse) => {
  cpSync(testFolder('fixtures/warehouse-format-1'), warehouse, { recursive: true });
  const within = (folder: string): string[] =>
    readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  const [manifests, indexes] = [within(manifestFolder(warehouse)), within(dataFolder(warehouse)).map(indexPath)];
  return (random) => {
    const path = random.chance(0.5) ? manifests[manifests.length - 1] : random.pick(indexes);
    const [sound, query] = [readFileSync(path, 'utf8'), random.pick(QUERIES)];
    const input = damageText(random, sound);
    return {
      origin: `${relative(warehouse, path)} for ${query}`,
      input,
      async run() {
        writeFileSync(path, input);
        const quern = new Quern({ ...OPTIONS, warehouse });
        try {
          return await (await quern.execute(query)).collect(AS_ARRAYS);
        } finally {
          await quern.close();
          writeFileSync(path, sound);
        }
      },
    };
  };
};
