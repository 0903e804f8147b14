import { range } from '../../core/collections.ts';
import { splitSkewed } from './skew.ts';
import { BUCKET_COUNT, type StageNode } from './stage.ts';

const node = (op: object, ...children: StageNode[]) => ({ op, children, output: [] }) as unknown as StageNode;
const [probe, build] = [0, 1].map((input) => node({ kind: 'Read', input, isPartitioned: true }));

function blocksOf(firstBucket: number) {
  const bucketEnds = range(BUCKET_COUNT).map((bucket) => firstBucket + (64_000 / BUCKET_COUNT) * bucket);
  return [{ rowCount: bucketEnds[BUCKET_COUNT - 1], bytes: new Uint8Array(), partition: 0, bucketEnds }];
}

test('cuts up only the partition that is far larger than the others', () => {
  const split = splitSkewed(node({ kind: 'Join' }, probe, build), [blocksOf(1e6), []], 8);
  expect(split?.slices.map(({ partition }) => partition)).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7]);
  expect(splitSkewed(node({ kind: 'Join' }, probe, build), [blocksOf(1000), []], 8)).toBeUndefined();
});

test.each([
  node({ kind: 'Join', keepsBuild: 'unmatched' }, probe, build),
  node({ kind: 'HashAggregate', phase: 'complete' }, node({ kind: 'Join' }, probe, build)),
])('keeps equal keys together for an operator that needs them so', (root) => {
  expect(splitSkewed(root, [blocksOf(1e6), []], 8)).toBeUndefined();
});
