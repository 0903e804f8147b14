import { sizedPlan } from '../../test/support/sized-plans.ts';
import { explainPlan } from './explain.ts';

const JOIN = 'SELECT p.note, b.note FROM p JOIN b ON p.id = b.id';

/** The plan before and after the build side turns out to have `rows` rows. */
async function adapted(sizes: Record<string, number>, rows: number) {
  const plan = await sizedPlan(JOIN, sizes);
  const { op } = plan.children[1];
  const measured = new Map(op.kind === 'Exchange' ? [[op.id, rows]] : []);
  const next = plan.adapt?.(measured);
  expect(next?.adapt?.(measured)).toBeUndefined();
  return [explainPlan(plan), next && explainPlan(next)];
}

test('a shuffle whose build side is small becomes a broadcast', async () => {
  const [before, after] = await adapted({ p: 2e7, b: 1e7 }, 100);
  expect(before).toMatch(/^ShuffleHashJoin/);
  expect(after).toMatch(/^BroadcastHashJoin/);
  expect(after).not.toContain('Exchange hash');
});

test('a broadcast whose build side is large becomes a shuffle', async () => {
  const [before, after] = await adapted({ p: 2e7, b: 1000 }, 1e7);
  expect(before).toMatch(/^BroadcastHashJoin/);
  expect(after).toMatch(/^ShuffleHashJoin/);
});

test('the sides swap when the build side proves the larger', async () => {
  const [before, after] = await adapted({ p: 5000, b: 1000 }, 1e7);
  expect(before).toMatch(/Scan p.*Scan b/s);
  expect(after).toMatch(/^BroadcastHashJoin.*Scan b.*Scan p/s);
});

test('a plan stands while its estimates hold', async () => {
  expect((await adapted({ p: 2e7, b: 1e7 }, 6e6))[1]).toBeUndefined();
});
