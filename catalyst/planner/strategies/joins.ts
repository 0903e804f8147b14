import { uniqueBy } from '../../../core/collections.ts';
import { isNested, sameType } from '../../../core/types.ts';
import type { Attribute, Expression } from '../../expressions/expression.ts';
import { conjunctsOf, equatedColumns, unlessFalse } from '../../expressions/predicates.ts';
import { givesOneRow } from '../../plans/build.ts';
import { JOIN_METHODS, type JoinMethod } from '../../plans/hints.ts';
import { givesRightColumns, Join, type JoinType, Scan } from '../../plans/nodes.ts';
import { exchangeableCount } from '../buckets.ts';
import { BROADCAST, bucketCountOf, type Distribution, SCATTERED, SINGLE } from '../distribution.ts';
import { joinRangeOf } from '../join-range.ts';
import { lookupShare } from '../lookups.ts';
import type { Group } from '../memo.ts';
import { ascending, type Ordering, UNORDERED } from '../ordering.ts';
import type { JoinOp, Kept, KeyPair } from '../physical-plan.ts';
import { filteringKeys, runtimeFilterShare } from '../runtime-filters.ts';
import { type Candidate, type Search, type Step, type Strategy, shapeOf } from '../search.ts';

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
    range: keys.length > 0 || givesOneRow(build.plan) ? undefined : joinRangeOf(residual, build.plan.outputIds),
    givesPairs: givesRightColumns(type),
    keepsProbe,
    keepsBuild,
    mark,
    isPartitioned: false,
    isMerge: false,
  };
}

/** A side's keys still say where a row is, unless they can be NULL because the side had no match. */
function partitionedOutput({ keys, givesPairs, keepsProbe, keepsBuild }: JoinOp, buckets?: number): Distribution {
  const byProbe = givesPairs ? !keepsBuild : keepsProbe !== undefined;
  const byBuild = givesPairs ? !keepsProbe : keepsBuild !== undefined;
  if (!byProbe && !byBuild) return SCATTERED;
  return {
    kind: 'hash',
    keys: keys.map(({ probe, build }) => [...(byProbe ? [probe.id] : []), ...(byBuild ? [build.id] : [])].sort()),
    buckets,
  };
}

/** A join with its sides assigned. */
interface Sides {
  readonly op: JoinOp;
  readonly probe: Group;
  readonly build: Group;
  readonly result: Group;
  /** The probe rows that runtime filters let through. */
  readonly probeRows: number;
}

type Method = (sides: Sides, search: Search) => Candidate[];

const canPartition = ({ keys }: JoinOp): boolean => keys.length > 0 && keys[0].nullMatches !== 'everything';

/** Both sides are hashed by `keys`, which are some or all of the join's, into a table's `buckets` or a shuffle's. */
interface Pairing {
  readonly keys: readonly KeyPair[];
  readonly buckets?: number | undefined;
}

const keysOf = (
  { keys, buckets }: Pairing,
  side: 'probe' | 'build',
): { kind: 'hash'; keys: Attribute[]; buckets?: number | undefined } => ({
  kind: 'hash',
  keys: keys.map((key) => key[side]),
  buckets,
});

/** The ways in which a side's rows already lie in buckets by keys of the join. A value's hash depends on its type. */
function bucketPairings({ op, probe, build }: Sides, search: Search): Pairing[] {
  const alike = op.keys.filter((key) => sameType(key.probe.type, key.build.type));
  const found = [probe, build].flatMap((side) =>
    search.candidates(side).flatMap(({ distribution }): Pairing | [] => {
      if (distribution.kind !== 'hash' || !distribution.buckets) return [];
      const keys = distribution.keys.map((ids) =>
        alike.find((key) => ids.includes(key.probe.id) || ids.includes(key.build.id)),
      );
      return keys.every((key) => key !== undefined) ? { keys, buckets: exchangeableCount(distribution.buckets) } : [];
    }),
  );
  return uniqueBy(found, ({ keys, buckets }) => `${keys.map((key) => op.keys.indexOf(key))} ${buckets}`);
}

/** Sorting a row takes about as long as this many steps of a search. */
const SORT_STEPS = 50;

/** The pairs that a nested loop tries, or the steps that a range join takes. */
function keylessWork({ keys, range }: JoinOp, probeRows: number, buildRows: number): number {
  if (keys.length > 0) return 0;
  return range ? SORT_STEPS * buildRows + probeRows * Math.log2(buildRows + 1) : probeRows * buildRows;
}

/** Every thread builds the whole table. Only one of them can know which of its rows went unmatched. */
const broadcast: Method = ({ op, probe, build, result, probeRows }, search) => {
  const emitting = search.costs.stream(result.rows + keylessWork(op, probe.rows, build.rows));
  const table = search.costs.hashTable(build, probeRows, false);
  const everywhere = search.best(build, BROADCAST);
  const probes = op.keepsBuild ? [search.best(probe, SINGLE)] : search.candidates(probe);
  const fetched = lookupShare(probe.plan, filteringKeys(op), build.rows);
  return probes.map((input) =>
    search.add(
      {
        op,
        children: [fetched < 1 ? { ...input, cost: input.cost * fetched } : input, everywhere],
        work: table.probe + emitting,
        delay: table.build,
      },
      shapeOf(result),
    ),
  );
};

const shuffleHash: Method = ({ op, probe, build, result, probeRows }, search) => {
  if (!canPartition(op)) return [];
  const { costs } = search;
  const table = costs.hashTable(build, probeRows, true);
  const children = [search.best(probe, keysOf(op, 'probe')), search.best(build, keysOf(op, 'build'))];
  const movesProbe = children[0].op.kind === 'Exchange' && !children[0].isFinished;
  // A build side that is already partitioned ends its stage all the same, if its keys can then spare a larger shuffle.
  if (movesProbe && children[1].op.kind !== 'Exchange' && build.rows < probe.rows) {
    children[1] = search.exchange(children[1], keysOf(op, 'build'));
  }
  const spared = costs.exchange({ rows: movesProbe ? probe.rows - probeRows : 0, width: probe.width }, 'hash');
  children[0] = { ...children[0], cost: children[0].cost - spared / costs.parallelism };
  const work = table.build + table.probe + costs.stream(result.rows);
  const distribution = partitionedOutput(op);
  return [search.add({ op: { ...op, isPartitioned: true }, children, distribution, work }, shapeOf(result))];
};

/** A probe side that is sent to its partitions before the build side is made meets no runtime filter. */
const rowsProbing = (sides: Sides, [probe, build]: readonly Candidate[]): number =>
  bucketCountOf(probe.distribution) === undefined || (isMoved(probe) && !isMoved(build))
    ? sides.probe.rows
    : sides.probeRows;

const isMoved = ({ op, children }: Candidate): boolean =>
  op.kind === 'Exchange' || (op.kind === 'Sort' && isMoved(children[0]));

/** Joins bucket to bucket. A side that is not in those buckets is sent to them. */
const bucketHash: Method = (sides, search) => {
  const { op, probe, build, result } = sides;
  if (!canPartition(op)) return [];
  return bucketPairings(sides, search).map((pairing) => {
    const children = [search.best(probe, keysOf(pairing, 'probe')), search.best(build, keysOf(pairing, 'build'))];
    const table = search.partitionedTable(build, rowsProbing(sides, children), pairing.buckets);
    const work = table.build + table.probe + search.costs.stream(result.rows);
    const distribution = partitionedOutput({ ...op, keys: pairing.keys }, pairing.buckets);
    return search.add({ op: { ...op, isPartitioned: true }, children, distribution, work }, shapeOf(result));
  });
};

const partitionedHash: Method = (sides, search) => [...shuffleHash(sides, search), ...bucketHash(sides, search)];

/** Rows that have no match come after the pairs of their chunk, and so out of order. */
function mergedOrdering({ keys, givesPairs, keepsProbe, keepsBuild }: JoinOp): Ordering {
  if (keepsBuild || (givesPairs && keepsProbe)) return UNORDERED;
  return keys.map(({ probe, build }) => ({ ids: [probe.id, build.id], descending: false, nullsFirst: true }));
}

const merge: Method = (sides, search) => {
  const { op, probe, build, result } = sides;
  if (!canPartition(op) || op.keys.some((key) => isNested(key.probe.type))) return [];
  const pairings: (Pairing | undefined)[] = [op, undefined, ...bucketPairings(sides, search)];
  return pairings.map((pairing) => {
    const sorted = (group: Group, side: 'probe' | 'build'): Candidate => {
      const orders = op.keys.map((key) => ascending(key[side]));
      return search.bestSorted(group, pairing ? keysOf(pairing, side) : SINGLE, orders);
    };
    const children = [sorted(probe, 'probe'), sorted(build, 'build')];
    const step: Step = {
      op: { ...op, isPartitioned: true, isMerge: true },
      children,
      distribution: pairing ? partitionedOutput({ ...op, keys: pairing.keys }, pairing.buckets) : SINGLE,
      ordering: mergedOrdering(op),
      work: search.costs.stream(rowsProbing(sides, children) + build.rows + result.rows),
    };
    return search.add(step, shapeOf(result));
  });
};

const METHODS: Record<JoinMethod, Method> = { broadcast, merge, shuffle_hash: partitionedHash };

/** The plans that a hint or the options ask for, if the join can be done that way. */
function requestedPlans(choices: readonly Sides[], search: Search): Candidate[] {
  for (const method of JOIN_METHODS) {
    const plans = choices
      .filter(({ build }) => (search.options.joinMethod ?? build.hint) === method)
      .flatMap((sides) => METHODS[method](sides, search));
    if (plans.length > 0) return plans;
  }
  return [];
}

/** A table of up to this many rows takes no time to build on. */
const TINY_TABLE_ROWS = 1000;

/** Building on a join's result to probe with a tiny table saves next to nothing, and is slow if the estimate is low. */
const isPoorBet = ({ op, probe, build }: Sides): boolean =>
  op.givesPairs &&
  !op.keepsProbe &&
  !op.keepsBuild &&
  probe.plan instanceof Scan &&
  !probe.plan.args.table.lookups &&
  probe.rows <= TINY_TABLE_ROWS &&
  build.plan.some((node) => node instanceof Join);

/** Either side may be the build side, sent whole to every thread or shuffled together with the other. */
export const planJoin: Strategy = (node, inputs, result, search) => {
  if (!(node instanceof Join)) return [];
  const choices = [1, 0].map((side): Sides => {
    const [build, probe] = [inputs[side], inputs[1 - side]];
    const op = joinOp(node, build, side === 0);
    return { op, probe, build, result, probeRows: probe.rows * runtimeFilterShare(op, build.rows, search.estimator) };
  });
  // NOT IN has keys only when it builds on its right side, and without them it is quadratic.
  const keyed = choices.filter(({ op }) => op.keys.length === choices[0].op.keys.length);
  const requested = requestedPlans(keyed, search);
  if (requested.length > 0) return requested;
  // Sorting both sides costs more than hashing one, so a merge can only win with an order that is already there.
  const hasOrder = inputs.some((input) => search.candidates(input).some(({ ordering }) => ordering.length > 0));
  const methods = hasOrder ? [broadcast, partitionedHash, merge] : [broadcast, partitionedHash];
  return choices
    .filter((sides) => !isPoorBet(sides))
    .flatMap((sides) => methods.flatMap((method) => method(sides, search)));
};
