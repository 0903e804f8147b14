/** Damaged statements and queries of `test/sql`. */
import { readdirSync, readFileSync } from 'node:fs';
import { getOrCreate } from '../../core/collections.ts';
import { Quern } from '../../dataframe/index.ts';
import { parseTestFile } from '../support/test-file.ts';
import { damageText, tokensOf } from './mutations.ts';
import { AS_ARRAYS, OPTIONS, type Target, testFolder } from './target.ts';

/** A changed number can rightly ask for endless rows or work. Such a query must stop when it is told to. */
export const [MOST_ROWS, PATIENCE] = [1000, 2000];

/** A statement may change anything, so it gets a Quern of its own, with only this many of those before it. */
const STATEMENTS_REPLAYED = 4;

async function quernAfter(statements: readonly string[]): Promise<Quern> {
  const quern: Quern = new Quern(OPTIONS);
  // Some are meant to fail, and others need a statement that is not replayed.
  for (const statement of statements) await quern.execute(statement).catch(() => {});
  return quern;
}

export const sqlTarget: Target = async () => {
  const folder = testFolder('sql');
  const names = readdirSync(folder).filter((name) => name.endsWith('.test'));
  const records = names.flatMap((name) => {
    const own = parseTestFile(readFileSync(new URL(name, folder), 'utf8')).filter((block) => typeof block !== 'string');
    const statements = own.filter(({ kind }) => kind === 'statement');
    return own.map((record) => ({ ...record, name, before: statements.filter(({ line }) => line < record.line) }));
  });
  const vocabulary = records.flatMap(({ sql }) => tokensOf(sql));
  const querns = new Map<string, Promise<Quern>>();
  return (random) => {
    const { name, line, kind, sql, before } = random.pick(records);
    const input = damageText(random, sql, random.chance(0.5) ? vocabulary : tokensOf(sql));
    const setup = before.map((record) => record.sql);
    return {
      origin: `${name}:${line}`,
      input,
      isVolatile: true,
      async run() {
        const quern = await (kind === 'statement'
          ? quernAfter(setup.slice(-STATEMENTS_REPLAYED))
          : getOrCreate(querns, `${name} ${setup.length}`, () => quernAfter(setup)));
        const signal = AbortSignal.timeout(PATIENCE);
        const result = await quern.execute(input, { signal });
        return result.limit(MOST_ROWS).collect({ ...AS_ARRAYS, signal });
      },
    };
  };
};
