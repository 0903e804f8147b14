import { getOrCreate, sumOf } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import type { CostModel, Volume } from '../cost/cost-model.ts';
import type { Estimator } from '../cost/estimator.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { SortOrder } from '../functions/scalar/sort-key.ts';
import type { JoinMethod } from '../plans/hints.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import {
  bucketCountOf,
  type Distribution,
  distributionKey,
  hashedOn,
  type Requirement,
  SCATTERED,
  SINGLE,
  satisfies,
} from './distribution.ts';
import type { Group } from './memo.ts';
import { isOrderedBy, type Ordering, orderedBy, orderingKey, UNORDERED } from './ordering.ts';
import type { Partitioning, PhysicalOp, PhysicalPlan } from './physical-plan.ts';

const noStrategy = defineError(
  'NO_PLANNER_STRATEGY',
  (p: { node: string }) => `No strategy plans a ${p.node}. An extension that adds a node must add a strategy for it.`,
);

/** A physical plan with what it provides and what it costs. */
export interface Candidate extends PhysicalPlan {
  readonly children: readonly Candidate[];
  readonly distribution: Distribution;
  readonly ordering: Ordering;
  /** The bytes a row takes when it is moved. */
  readonly width: number;
  /** Elapsed nanoseconds, children included. */
  readonly cost: number;
  /** Set where the plan of a group starts. */
  readonly choice?: Choice;
  /** An exchange whose stage has run. */
  readonly isFinished?: boolean;
}

/** The alternative of a group that `plan` carries out. A settled group has none. */
export interface Choice {
  readonly group: Group;
  readonly node: LogicalPlan | undefined;
  readonly inputs: readonly Group[];
  readonly plan: Candidate;
}

const chosen = (choice: Choice): Candidate => ({ ...choice.plan, choice });

let lastExchangeId = 0;

export const volumeOf = ({ estimatedRows, width }: Candidate): Volume => ({ rows: estimatedRows, width });

/** Gives the ways to run `node` over `inputs` as `group`, or nothing for a kind of node that it does not know. */
export type Strategy = (
  node: LogicalPlan,
  inputs: readonly Group[],
  group: Group,
  search: Search,
) => readonly Candidate[];

export interface Step {
  readonly op: PhysicalOp;
  readonly children: readonly Candidate[];
  /** By default that of the first child. */
  readonly distribution?: Distribution;
  /** By default none. */
  readonly ordering?: Ordering;
  /** Nanoseconds of one thread, which the threads share unless the result is a single partition. */
  readonly work?: number;
  /** Nanoseconds that more threads do not shorten. */
  readonly delay?: number;
}

export interface Shape extends Volume {
  readonly output: readonly Attribute[];
}

export const shapeOf = ({ plan, rows, width }: Group): Shape => ({ output: plan.output, rows, width });

export interface PlannerOptions {
  /** For testing: every equi-join that can use this method does. */
  readonly joinMethod?: JoinMethod | undefined;
  /** For testing: `false` joins in the written order, makes no rewrite by cost, and never changes a running plan. */
  readonly costBased?: boolean | undefined;
}

export interface SearchOptions extends PlannerOptions {
  /** Tried besides the built-in ones. */
  readonly strategies?: readonly Strategy[];
  /** Told of every candidate that is priced. */
  readonly onCandidate?: ((candidate: Candidate, group: Group) => void) | undefined;
}

/** Finds the cheapest physical plan for each group, and for each distribution and ordering that it can have. */
export class Search {
  private readonly winners = new Map<Group, Candidate[]>();

  constructor(
    private readonly strategies: readonly Strategy[],
    readonly costs: CostModel,
    readonly estimator: Estimator,
    readonly query: QueryContext,
    readonly options: SearchOptions = {},
  ) {}

  /** A chain of steps with one input each is planned from its far end, so that its length takes no stack. */
  candidates(group: Group): readonly Candidate[] {
    const chain: Group[] = [];
    for (let link = group; !this.winners.has(link) && !link.settled && link.alternatives[0]?.inputs.length === 1; ) {
      link = link.alternatives[0].inputs[0];
      chain.push(link);
    }
    for (const link of chain.reverse()) this.winnersOf(link);
    return this.winnersOf(group);
  }

  private winnersOf(group: Group): readonly Candidate[] {
    return getOrCreate(this.winners, group, () => {
      if (group.settled) return [chosen({ group, node: undefined, inputs: [], plan: group.settled })];
      const byProperties = new Map<string, Candidate>();
      // A property is worth keeping only if it costs less than enforcing it on the cheapest plan.
      let bound = Number.POSITIVE_INFINITY;
      for (const { node, inputs } of group.alternatives) {
        if (this.exceeds(inputs, bound)) continue;
        for (const candidate of this.strategies.flatMap((strategy) => strategy(node, inputs, group, this))) {
          this.options.onCandidate?.(candidate, group);
          const key = `${distributionKey(candidate.distribution)} ${orderingKey(candidate.ordering)}`;
          if (candidate.cost >= (byProperties.get(key)?.cost ?? Number.POSITIVE_INFINITY)) continue;
          byProperties.set(key, chosen({ group, node, inputs, plan: candidate }));
        }
        if (byProperties.size === 0) throw noStrategy({ node: node.kind });
        bound = this.exchange(cheapest([...byProperties.values()]), { kind: 'hash', keys: [] }).cost;
      }
      const sorting = this.costs.sort(group, undefined) / this.costs.parallelism;
      return [...byProperties.values()].filter(
        ({ cost, ordering }) => cost <= bound + (ordering.length > 0 ? sorting : 0),
      );
    });
  }

  /** Whether `inputs` alone cost more than `bound`. Those after the one that passes it are never planned. */
  private exceeds(inputs: readonly Group[], bound: number): boolean {
    let cost = 0;
    return inputs.some((input) => {
      cost += cheapest(this.candidates(input)).cost;
      return cost > bound;
    });
  }

  best(group: Group, requirement: Requirement): Candidate {
    return cheapest(this.candidates(group).map((candidate) => this.enforce(candidate, requirement)));
  }

  /**
   * The cheapest plans in which rows with equal `keys` are together: in one partition, and in many. Which is better
   * depends on the work that follows, which one partition leaves to one thread.
   */
  clustered(group: Group, keys: readonly Attribute[]): Candidate[] {
    const whole = this.best(group, SINGLE);
    if (keys.length === 0) return [whole];
    const spread = this.candidates(group).map((candidate) =>
      candidate.distribution.kind === 'hash' && satisfies(candidate.distribution, { kind: 'clustered', keys })
        ? candidate
        : this.exchange(candidate, { kind: 'hash', keys }),
    );
    return [cheapest(spread), whole];
  }

  /** Like `best`, with each partition in the order of `orders`: by a sort, unless a candidate has that order. */
  bestSorted(group: Group, requirement: Requirement, orders: readonly SortOrder<Attribute>[]): Candidate {
    return cheapest(
      this.candidates(group).map((candidate) => this.sorted(this.enforce(candidate, requirement), orders)),
    );
  }

  private sorted(input: Candidate, orders: readonly SortOrder<Attribute>[]): Candidate {
    if (isOrderedBy(input.ordering, orders)) return input;
    const work = this.costs.sort(volumeOf(input), undefined);
    return this.add(
      { op: { kind: 'Sort', orders }, children: [input], ordering: orderedBy(orders), work },
      { ...volumeOf(input), output: input.output },
    );
  }

  /** `input`, with an exchange on top if it does not meet the requirement. */
  enforce(input: Candidate, requirement: Requirement): Candidate {
    if (requirement.kind === 'any' || satisfies(input.distribution, requirement)) return input;
    if (requirement.kind === 'broadcast') return this.exchange(input, { kind: 'broadcast' });
    if (requirement.kind === 'hash' && requirement.buckets)
      return this.inBuckets(input, requirement.keys, requirement.buckets);
    const options = 'keys' in requirement ? [this.exchange(input, { kind: 'hash', keys: requirement.keys })] : [];
    if (requirement.kind !== 'hash') options.push(this.exchange(input, SINGLE), this.coalesce(input));
    return cheapest(options);
  }

  /** Buckets whose number is a multiple of the wanted one are read several to a partition. Other rows are moved. */
  private inBuckets(input: Candidate, keys: readonly Attribute[], buckets: number): Candidate {
    const { distribution } = input;
    const own = bucketCountOf(distribution) ?? Number.NaN;
    if (
      distribution.kind !== 'hash' ||
      own % buckets !== 0 ||
      !satisfies(distribution, { kind: 'hash', keys, buckets: own })
    )
      return this.exchange(input, { kind: 'hash', keys, buckets });
    const delay =
      costInStage(input) * (this.threadsFor(distribution) / this.threadsFor({ ...distribution, buckets }) - 1);
    return this.add(
      { op: { kind: 'Coalesce', buckets }, children: [input], distribution: { ...distribution, buckets }, delay },
      { ...volumeOf(input), output: input.output },
    );
  }

  /** Like `costs.hashTable`, for a table in each partition. Buckets are not cut to fit the cache, as a shuffle's are. */
  partitionedTable(table: Volume, probes: number, buckets: number | undefined): { build: number; probe: number } {
    if (buckets === undefined) return this.costs.hashTable(table, probes, true);
    const { build, probe } = this.costs.hashTable({ width: table.width, rows: table.rows / buckets }, probes, false);
    return { build: build * buckets, probe };
  }

  add(
    { op, children, distribution = children[0].distribution, ordering = UNORDERED, work = 0, delay = 0 }: Step,
    { output, rows, width }: Shape,
  ): Candidate {
    const cost = sumOf(children, (child) => child.cost) + work / this.threadsFor(distribution) + delay;
    return { op, children, output, estimatedRows: rows, width, distribution, ordering, cost };
  }

  private threadsFor(distribution: Distribution): number {
    if (distribution.kind === 'single') return 1 / this.serialRisk;
    return Math.min(this.costs.parallelism, bucketCountOf(distribution) ?? Number.POSITIVE_INFINITY);
  }

  /** Work on one thread is priced higher, since a low estimate hurts most where other threads cannot help. */
  private get serialRisk(): number {
    return this.costs.parallelism > 1 ? 2 : 1;
  }

  exchange(input: Candidate, partitioning: Partitioning): Candidate {
    const isShuffle = 'keys' in partitioning;
    const { kind } = partitioning;
    const distribution = distributionOf(partitioning);
    // Whatever way finished rows were partitioned, they can be read whole.
    if (input.isFinished && input.op.kind === 'Exchange' && (kind === 'single' || kind === 'broadcast'))
      return { ...input, op: { ...input.op, partitioning }, distribution };
    const step: Step = {
      op: { kind: 'Exchange', id: ++lastExchangeId, partitioning },
      children: [input],
      distribution,
      ordering: kind === 'single' ? overallOrdering(input) : UNORDERED,
      work: this.costs.exchange(volumeOf(input), kind),
      delay: this.costs.stage * (isShuffle ? 3 : 1),
    };
    return this.add(step, { ...volumeOf(input), output: input.output });
  }

  /** Saves a stage, but one thread does the work that all would have shared, and fetches what other machines cache. */
  private coalesce(input: Candidate): Candidate {
    const delay = costInStage(input) * (this.costs.parallelism * this.serialRisk - 1);
    const work = this.costs.gather(volumeOf(input));
    return this.add(
      {
        op: { kind: 'Coalesce' },
        children: [input],
        distribution: SINGLE,
        ordering: overallOrdering(input),
        work,
        delay,
      },
      { ...volumeOf(input), output: input.output },
    );
  }
}

function distributionOf(partitioning: Partitioning): Distribution {
  const { kind } = partitioning;
  if (kind === 'hash') return hashedOn(partitioning.keys, partitioning.buckets);
  return kind === 'single' || kind === 'broadcast' ? { kind } : SCATTERED;
}

/** The order of a plan's rows when its partitions are put one after another. */
export const overallOrdering = ({ distribution: { kind }, ordering }: Candidate): Ordering =>
  kind === 'sequence' || kind === 'single' ? ordering : UNORDERED;

const cheapest = (candidates: readonly Candidate[]): Candidate =>
  candidates.reduce((a, b) => (b.cost < a.cost ? b : a));

function costInStage(candidate: Candidate): number {
  if (candidate.op.kind === 'Exchange') return 0;
  return candidate.cost - sumOf(candidate.children, (child) => child.cost - costInStage(child));
}
