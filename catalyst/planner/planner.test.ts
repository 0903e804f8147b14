import { range } from '../../core/collections.ts';
import { sizedPlan } from '../../test/support/sized-plans.ts';
import { clusterCostModel } from '../cost/cost-model.ts';
import { explainPlan } from './explain.ts';

test('a join that threads would shuffle is broadcast when the shuffle would cross machines', async () => {
  const sql = 'SELECT p.note, b.note FROM p LEFT JOIN b ON p.id = b.id';
  const sizes = { p: 1e8, b: 2e7 };
  expect(explainPlan(await sizedPlan(sql, sizes, clusterCostModel(1, 8)))).toMatch(/^ShuffleHashJoin/);
  expect(explainPlan(await sizedPlan(sql, sizes, clusterCostModel(2, 4)))).toMatch(/^BroadcastHashJoin/);
});

test('a large window is shared out by its partitions, also across machines, and a small one is not', async () => {
  const sql = 'SELECT sum(step) FROM (SELECT lag(id) OVER (PARTITION BY kind ORDER BY id) step FROM t)';
  for (const costs of [clusterCostModel(1, 2), clusterCostModel(2, 1), clusterCostModel(8, 4)]) {
    expect(explainPlan(await sizedPlan(sql, { t: 1e7 }, costs))).toContain('Exchange hash(kind)');
    expect(explainPlan(await sizedPlan(sql, { t: 100 }, costs))).not.toContain('Exchange');
  }
});

test('conditions that each pass few rows do not multiply down to nothing', async () => {
  const { estimatedRows } = await sizedPlan('SELECT * FROM t WHERE kind = 1 AND note = "a" AND kind + id = 3', {
    t: 1e6,
  });
  expect(estimatedRows).toBeGreaterThan(1.5 * 1e6 * 0.01 * 0.05 * 0.05);
  expect(estimatedRows).toBeLessThan(1e6 * 0.01);
});

test('thirty tables are joined without a cross product', async () => {
  const names = range(30).map((i) => `t${i}`);
  const links = names.slice(1).map((name, i) => `${name}.id = t${i >> 1}.${i % 2 ? 'kind' : 'id'}`);
  const sizes = Object.fromEntries(names.map((name, i) => [name, 1000 * (1 + ((i * 7) % 30))]));
  const plan = explainPlan(await sizedPlan(`SELECT count(*) FROM ${names} WHERE ${links.join(' AND ')}`, sizes));
  expect(plan.match(/HashJoin/g)).toHaveLength(29);
});

test('equality with a scalar subquery is as selective as with a constant', async () => {
  const plan = await sizedPlan('SELECT * FROM t WHERE kind = (SELECT max(kind) FROM u)', { t: 1e6, u: 1000 });
  expect(plan.estimatedRows).toBeCloseTo(1e4);
});
