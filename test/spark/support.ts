import { textRowsIn } from '../../sources/spark/arrow.ts';
import { serverAt } from '../../sources/spark/server.ts';

/** The server that `npm run test:spark` has started. */
export const SPARK_URL = String(process.env.QUERN_TEST_SPARK);

/** Runs statements on Spark as they are written, and gives the rows of the last. */
export async function onSpark(...statements: readonly string[]): Promise<Record<string, unknown>[]> {
  let rows: Record<string, unknown>[] = [];
  for (const query of statements) {
    rows = [];
    for await (const stream of serverAt(SPARK_URL).sessionIn('UTC').execute({ sql: { query } }))
      rows.push(...textRowsIn(stream));
  }
  return rows;
}

/** The operators of a plan that Quern runs itself, and `spark` for each statement that it sends. */
export const operatorsIn = (plan: string): string[] =>
  plan
    .split('\n')
    .map((line) => (/^\s*Scan spark\(/.test(line) ? 'spark' : line.trim().split(' ')[0]))
    .filter((operator) => operator !== '' && operator !== 'Exchange');
