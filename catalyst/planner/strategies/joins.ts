import type { Expression } from '../../expressions/expression.ts';
import { conjunctsOf, equatedColumns, unlessFalse } from '../../expressions/predicates.ts';
import { givesRightColumns, Join, type JoinType } from '../../plans/nodes.ts';
import { BROADCAST, type Distribution, SCATTERED, SINGLE } from '../distribution.ts';
import type { Group } from '../memo.ts';
import type { JoinOp, Kept, KeyPair } from '../physical-plan.ts';
import { runtimeFilterShare } from '../runtime-filters.ts';
import { type Candidate, type Search, type Strategy, shapeOf } from '../search.ts';

/** What each type of join keeps of its left and right sides, besides matching pairs. */
const KEPT: Record<JoinType, [Kept, Kept]> = {
  inner: [undefined, undefined],
  left: ['unmatched', undefined],
  right: [undefined, 'unmatched'],
  full: ['unmatched', 'unmatched'],
  semi: ['matched', undefined],
  anti: ['unmatched', undefined],
  mark: ['marked', undefined],
};

function keyPairOf(equality: Expression, build: Group, nullMatches: KeyPair['nullMatches']): KeyPair | undefined {
  const columns = equatedColumns(equality, true);
  const [first, second] = columns?.map(({ id }) => build.plan.outputIds.has(id)) ?? [];
  if (!columns || first === second) return undefined;
  return { probe: columns[Number(first)], build: columns[Number(second)], nullMatches };
}

function joinOp({ args: { type, condition, mark } }: Join, build: Group, buildsLeft: boolean): JoinOp {
  const [keepsProbe, keepsBuild] = buildsLeft ? KEPT[type].toReversed() : KEPT[type];
  const conjuncts = conjunctsOf(condition);
  const keys: KeyPair[] = [];
  const residual = conjuncts.filter((conjunct) => {
    const notIn = conjuncts.length === 1 && !givesRightColumns(type) && !buildsLeft ? unlessFalse(conjunct) : undefined;
    const isPlain = equatedColumns(notIn ?? conjunct) !== undefined;
    const pair = keyPairOf(notIn ?? conjunct, build, !isPlain ? 'null' : notIn ? 'everything' : 'nothing');
    if (pair) keys.push(pair);
    return !pair;
  });
  return {
    kind: 'Join',
    keys,
    residual,
    givesPairs: givesRightColumns(type),
    keepsProbe,
    keepsBuild,
    mark,
    isPartitioned: false,
  };
}

/** A side's keys still say where a row is, unless they can be NULL because the side had no match. */
function partitionedOutput({ keys, givesPairs, keepsProbe, keepsBuild }: JoinOp): Distribution {
  const byProbe = givesPairs ? !keepsBuild : keepsProbe !== undefined;
  const byBuild = givesPairs ? !keepsProbe : keepsBuild !== undefined;
  if (!byProbe && !byBuild) return SCATTERED;
  return {
    kind: 'hash',
    keys: keys.map(({ probe, build }) => [...(byProbe ? [probe.id] : []), ...(byBuild ? [build.id] : [])].sort()),
  };
}

function plansBuildingOn(build: Group, probe: Group, op: JoinOp, group: Group, search: Search): Candidate[] {
  const { costs } = search;
  const emitting = costs.stream(op.keys.length > 0 ? group.rows : group.rows + probe.rows * build.rows);

  const probeRows = probe.rows * runtimeFilterShare(op, build.rows, search.estimator);
  const whole = costs.hashTable(build, probeRows, false);
  // Every thread builds the whole table. Only one of them can know which of its rows went unmatched.
  const everywhere = search.best(build, BROADCAST);
  const probes = op.keepsBuild ? [search.best(probe, SINGLE)] : search.candidates(probe);
  const plans = probes.map((input) =>
    search.add({ op, children: [input, everywhere], work: whole.probe + emitting, delay: whole.build }, shapeOf(group)),
  );
  if (op.keys.length === 0 || op.keys[0].nullMatches === 'everything') return plans;

  const parts = costs.hashTable(build, probeRows, true);
  const probeKeys = { kind: 'hash', keys: op.keys.map((key) => key.probe) } as const;
  const buildKeys = { kind: 'hash', keys: op.keys.map((key) => key.build) } as const;
  const children = [search.best(probe, probeKeys), search.best(build, buildKeys)];
  // A build side that is already partitioned ends its stage all the same, if its keys can then spare a larger shuffle.
  if (children[0].op.kind === 'Exchange' && children[1].op.kind !== 'Exchange' && build.rows < probe.rows) {
    children[1] = search.exchange(children[1], buildKeys);
  }
  const notMoved = children[0].op.kind === 'Exchange' ? probe.rows - probeRows : 0;
  const work = parts.build + parts.probe + emitting - costs.exchange({ rows: notMoved, width: probe.width }, true);
  return [
    ...plans,
    search.add(
      { op: { ...op, isPartitioned: true }, children, distribution: partitionedOutput(op), work },
      shapeOf(group),
    ),
  ];
}

/** Either side may be the build side, sent whole to every thread or shuffled together with the other. */
export const planJoin: Strategy = (node, [left, right], group, search) => {
  if (!(node instanceof Join)) return [];
  return [
    ...plansBuildingOn(right, left, joinOp(node, right, false), group, search),
    ...plansBuildingOn(left, right, joinOp(node, left, true), group, search),
  ];
};
