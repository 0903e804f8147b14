import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Quern } from 'quern';
import { call, defineRule, Filter, Limit, mapBatches, Result, UnaryPlan } from 'quern/catalyst';
import { batchOfColumns, columnOf, Long, Text, valueReader } from 'quern/connector';

test.each([
  ['analyzer-rule', /\{ orders: 2, most: 20 \}/],
  ['optimizer-rule', /== MergeUppers ==.*\+ Project \[upper\(word\).*\{ loud: 'QUERN' \}/s],
  ['operator', /MapBatches FirstSeen \[city\].*\[ 'Oslo', 'Bergen', 'Aarhus' \]/s],
  ['cost-model', /default: BroadcastHashJoin\nthrifty: ShuffleHashJoin/],
  ['compiler-alone', /Reads orders.customer, orders.total, customers.id, customers.city\n/],
])('the example %s runs', (name, output) => {
  const program = fileURLToPath(new URL(`../../dist/examples/extensions/${name}.js`, import.meta.url));
  const env = { ...process.env, FORCE_COLOR: '0' };
  expect(execFileSync(process.execPath, [program], { encoding: 'utf8', env })).toMatch(output);
});

describe('a faulty rule is named', () => {
  const wrap = (plan) => (plan instanceof Filter ? new Filter(plan.args, plan) : plan);
  const atRoot = (change) => defineRule('Faulty', 'whole', change);
  const dropColumns = atRoot((plan) => plan.withArgs({ columns: [] }));
  test.each([
    ['never settles', 'optimizerRules', atRoot((plan) => plan.withArgs({})), 'RULE_DOES_NOT_CONVERGE'],
    ['doubles the plan', 'optimizerRules', defineRule('Faulty', 'bottom-up', wrap), 'RULE_FAILED'],
    ['recurses for ever', 'analyzerRules', defineRule('Faulty', 'top-down', wrap), 'RULE_FAILED'],
    ['changes the schema', 'optimizerRules', dropColumns, 'PLAN_VALIDATION_FAILED_RULE_IN_BATCH'],
    ['changes the schema early', 'analyzerRules', dropColumns, 'PLAN_VALIDATION_FAILED_RULE_IN_BATCH'],
    ['gives nothing', 'optimizerRules', atRoot(() => undefined), 'RULE_FAILED'],
    ['replaces the root', 'analyzerRules', atRoot((plan) => new Limit({ count: 1, offset: 0 }, plan)), 'RULE_FAILED'],
    ['throws', 'analyzerRules', atRoot(() => JSON.parse('{')), 'RULE_FAILED'],
  ])('when it %s', async (_, kind, rule, code) => {
    const query = new Quern({ extensions: [{ [kind]: [rule] }] }).sql('SELECT id FROM range(5) WHERE id % 2 = 0');
    await expect(query.collect()).rejects.toMatchObject({ code, message: expect.stringContaining('Faulty') });
  });
});

describe('an operator over batches', () => {
  class Custom extends UnaryPlan {
    kind = 'Custom';
    describe = () => '';
  }
  const insert = defineRule('Insert', 'bottom-up', (plan) =>
    plan instanceof Result ? plan.withChild(new Custom({}, plan.child)) : plan,
  );

  async function run(transform, sql = 'SELECT id FROM range(5)', rule = insert) {
    const strategy = (node, [input], result, search) =>
      node instanceof Custom
        ? [mapBatches({ name: 'Mine', inputs: node.output, columns: node.output, transform }, input, result, search)]
        : [];
    const strategies = transform ? [strategy] : [];
    const quern = new Quern({ threads: 2, extensions: [{ analyzerRules: [rule], strategies }] });
    return (
      await quern
        .sql(sql)
        .collect({ rowMode: 'array' })
        .finally(() => quern.close())
    ).flat();
  }

  const giving = (batch) =>
    async function* () {
      yield batch;
    };

  test('gets the rows of all threads in order, and may keep them', async () => {
    const kept = [];
    async function* hoard(batches) {
      for await (const batch of batches) kept.push(batch);
      yield* kept;
    }
    const ids = await run(hoard, 'SELECT id FROM range(400000) WHERE id % 4 = 0');
    expect(ids.length).toBe(100_000);
    expect(ids.every((id, i) => id === 4 * i)).toBe(true);
    expect(valueReader(kept[0].column(0), Long)(1)).toBe(4n);
  });

  test('feeds the operators above it', async () => {
    const below = defineRule('Below', 'bottom-up', (plan) =>
      plan.kind === 'Scan' ? new Filter({ condition: call('isnotnull', plan.output[0]) }, new Custom({}, plan)) : plan,
    );
    const sql = 'SELECT count(*) FROM range(200000) a JOIN range(300000) b ON a.id = b.id';
    expect(await run((batches) => batches, sql, below)).toEqual([200_000]);
  });

  test.each([
    ['throws', () => JSON.parse('{'), /Mine failed: .*JSON/],
    ['gives too few values', giving(batchOfColumns(9, [columnOf(Long, [1n])])), /1 values for 9 rows/],
    ['gives another type', giving(batchOfColumns(1, [columnOf(Text, ['a'])])), /cannot hold BIGINT/i],
    ['leaves a column out', giving(batchOfColumns(1, [])), /gave no column/],
    ['has no strategy', undefined, /No strategy plans a Custom/],
  ])('is named when it %s', (_, transform, message) => expect(run(transform)).rejects.toThrow(message));
});
