/** Every documented example of a function gives on Spark what it gives here. */
import { Quern, spark } from 'quern';
import { type Example, type SqlFunction, SqlText } from '../../catalyst/functions/definition.ts';
import { toSql } from '../../catalyst/functions/example-text.ts';
import { builtInFunctions } from '../../catalyst/functions/registry.ts';
import { messageOf } from '../../core/errors.ts';
import { onSpark, operatorsIn, SPARK_URL } from './support.ts';

const [local, remote] = [new Quern(), new Quern({ cluster: SPARK_URL })];
afterAll(() => Promise.all([local.close(), remote.close()]));

beforeAll(async () => {
  await onSpark('CREATE OR REPLACE VIEW one AS SELECT true AS yes');
  remote.from(spark(SPARK_URL).table('one')).createOrReplaceTempView('one');
  await local.execute('CACHE TABLE one AS SELECT true AS yes');
});

/** Spark takes a while over each statement, so one holds many examples. */
const EXAMPLES_PER_STATEMENT = 40;

const queryOf = (items: readonly string[]): string => `SELECT ${items.map((item, i) => `${item} AS c${i}`)} FROM one`;

/** Doubles may differ in their last digits between Java and JavaScript. */
const comparable = (value: unknown): string =>
  JSON.stringify(value, (_, part) => {
    if (typeof part === 'bigint') return String(part);
    return typeof part === 'number' ? part.toPrecision(13) : part;
  });

const answerOf = (quern: Quern, items: readonly string[]): Promise<string[]> =>
  quern
    .sql(queryOf(items))
    .collect({ rowMode: 'array' })
    .then(([row]) => row.map(comparable));

/** The optimizer cannot fold this. */
const hidden = (text: string): string => `CASE WHEN yes THEN ${text} END`;

/** A call in which all the arguments that need not be constants are hidden. */
async function scalarCall(name: string, { args }: Example): Promise<string> {
  let spelled = args.map(toSql);
  const callOf = (list: readonly string[]): string => `\`${name}\`(${list})`;
  for (const [i, arg] of args.entries()) {
    if (arg instanceof SqlText && arg.text.includes('->')) continue;
    const tried = spelled.with(i, hidden(spelled[i]));
    const isAccepted = await local
      .sql(queryOf([callOf(tried)]))
      .explain()
      .catch(() => false);
    if (isAccepted) spelled = tried;
  }
  return callOf(spelled);
}

/** A subquery over the rows of the example. */
function aggregateCall(name: string, { args, withinGroup }: Example): string {
  const inputs = withinGroup ? [...args, withinGroup] : args;
  const column: unknown[] = inputs.find(Array.isArray) ?? [null];
  const rows = column.map((_, row) => `(${[0, ...inputs.map((arg) => toSql(Array.isArray(arg) ? arg[row] : null))]})`);
  const spelled = args.map((arg, i) => (Array.isArray(arg) ? hidden(`col${i + 2}`) : toSql(arg)));
  const clause = withinGroup ? `WITHIN GROUP (ORDER BY col${args.length + 2})` : '';
  return `(SELECT \`${name}\`(${spelled}) ${clause} FROM one, VALUES ${rows})`;
}

async function differences(items: readonly string[]): Promise<string[]> {
  const expected = await answerOf(local, items);
  try {
    const given = await answerOf(remote, items);
    return items.flatMap((item, i) => (given[i] === expected[i] ? [] : `${item} is ${given[i]}, not ${expected[i]}`));
  } catch (error) {
    if (items.length === 1) return [`${items[0]} fails: ${messageOf(error)}`];
    const half = items.length >> 1;
    return [...(await differences(items.slice(0, half))), ...(await differences(items.slice(half)))];
  }
}

async function checkExamples(
  kind: SqlFunction['kind'],
  callOf: (name: string, example: Example) => string | Promise<string>,
  perStatement: number,
): Promise<{ sentShare: number; wrong: string[] }> {
  const [sent, kept, wrong]: string[][] = [[], [], []];
  for (const { name, examples = [] } of builtInFunctions().filter((each) => each.kind === kind && each.doc)) {
    for (const example of examples.filter((each) => 'gives' in each)) {
      const item = await callOf(name, example);
      const operators = operatorsIn(await remote.sql(queryOf([item])).explain());
      (operators.join() === 'spark' ? sent : kept).push(item);
    }
  }
  for (let i = 0; i < sent.length; i += perStatement)
    wrong.push(...(await differences(sent.slice(i, i + perStatement))));
  return { sentShare: sent.length / (sent.length + kept.length), wrong };
}

test('scalar functions', async () => {
  const { sentShare, wrong } = await checkExamples('scalar', scalarCall, EXAMPLES_PER_STATEMENT);
  expect(wrong).toEqual([]);
  expect(sentShare).toBeGreaterThan(0.85);
});

test('aggregate functions', async () => {
  const { sentShare, wrong } = await checkExamples('aggregate', aggregateCall, EXAMPLES_PER_STATEMENT / 4);
  expect(wrong).toEqual([]);
  expect(sentShare).toBeGreaterThan(0.6);
});
