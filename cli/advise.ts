import { parseScript } from '../catalyst/parser/parse.ts';
import { invalidArgument } from '../core/errors.ts';
import { formatTime } from '../dataframe/explain/figures.ts';
import type { DataFrame } from '../dataframe/index.ts';
import { escapeLines } from './formats.ts';
import type { AdviseOptions } from './options.ts';
import { writeStandardOutput } from './output.ts';
import { openQuern } from './script-runner.ts';
import { readScript } from './sql.ts';

/** Prints a script that makes the projections which the queries would gain most from. */
export async function runAdvise(text: string | undefined, options: AdviseOptions): Promise<void> {
  const script = await readScript(text, options.file);
  const statements = parseScript(script);
  const changesData = statements.some(
    (statement) =>
      !['query', 'setting'].includes(statement.kind) &&
      !(statement.kind === 'database' && statement.action === 'use') &&
      !(statement.kind === 'createView' && statement.lifetime !== 'permanent'),
  );
  if (changesData)
    throw invalidArgument({ detail: 'Advice changes nothing, so it takes only queries, USE, SET and temporary views' });
  const quern = openQuern(options);
  const results: DataFrame[] = [];
  for await (const result of quern.executeScript(script)) results.push(result);
  const queries = results.filter((_, i) => statements[i].kind === 'query');
  const { before, after, proposals } = await quern.advise(queries, options);
  const lines = proposals.flatMap(({ statement, gain, queries: users }) => [
    `-- Saves about ${formatTime(gain)}, in ${users.length > 1 ? 'queries' : 'query'} ${users.map((i) => i + 1).join(', ')}.`,
    `${statement};`,
  ]);
  const summary =
    proposals.length === 0
      ? '-- No projection would make these queries faster.'
      : `-- Estimated: ${formatTime(before)} now and ${formatTime(after)} afterwards, ${(before / after).toFixed(1)} times as fast.`;
  await writeStandardOutput(escapeLines([...lines, summary].join('\n')));
}
