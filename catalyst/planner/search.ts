import { getOrCreate, sumOf } from '../../core/collections.ts';
import { internalError } from '../../core/errors.ts';
import type { CostModel, Volume } from '../cost/cost-model.ts';
import type { Estimator } from '../cost/estimator.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import {
  type Distribution,
  distributionKey,
  hashedOn,
  type Requirement,
  SCATTERED,
  SINGLE,
  satisfies,
} from './distribution.ts';
import type { Group } from './memo.ts';
import type { Partitioning, PhysicalOp, PhysicalPlan } from './physical-plan.ts';

/** A physical plan with what it provides and what it costs. */
export interface Candidate extends PhysicalPlan {
  readonly children: readonly Candidate[];
  readonly distribution: Distribution;
  /** The bytes a row takes when it is moved. */
  readonly width: number;
  /** Elapsed nanoseconds, children included. */
  readonly cost: number;
}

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
  /** Nanoseconds of one thread, which the threads share unless the result is a single partition. */
  readonly work?: number;
  /** Nanoseconds that more threads do not shorten. */
  readonly delay?: number;
}

export interface Shape extends Volume {
  readonly output: readonly Attribute[];
}

export const shapeOf = ({ plan, rows, width }: Group): Shape => ({ output: plan.output, rows, width });

/** Finds the cheapest physical plan for each group and each distribution that it can have. */
export class Search {
  private readonly winners = new Map<Group, Candidate[]>();
  private lastExchangeId = 0;

  constructor(
    private readonly strategies: readonly Strategy[],
    readonly costs: CostModel,
    readonly estimator: Estimator,
    readonly query: QueryContext,
  ) {}

  candidates(group: Group): readonly Candidate[] {
    return getOrCreate(this.winners, group, () => {
      const byDistribution = new Map<string, Candidate>();
      for (const { node, inputs } of group.alternatives) {
        for (const candidate of this.strategies.flatMap((strategy) => strategy(node, inputs, group, this))) {
          const key = distributionKey(candidate.distribution);
          if (candidate.cost < (byDistribution.get(key)?.cost ?? Number.POSITIVE_INFINITY))
            byDistribution.set(key, candidate);
        }
      }
      if (byDistribution.size === 0) throw internalError({ detail: `No strategy plans a ${group.plan.kind}` });
      const best = cheapest([...byDistribution.values()]);
      // A distribution is worth keeping only if it costs less than getting it by an exchange.
      const worthAtMost = this.exchange(best, { kind: 'hash', keys: [] }).cost;
      return [...byDistribution.values()].filter(({ cost }) => cost <= worthAtMost);
    });
  }

  best(group: Group, requirement: Requirement): Candidate {
    return cheapest(this.candidates(group).map((candidate) => this.enforce(candidate, requirement)));
  }

  /** `input`, with an exchange on top if it does not meet the requirement. */
  enforce(input: Candidate, requirement: Requirement): Candidate {
    if (requirement.kind === 'any' || satisfies(input.distribution, requirement)) return input;
    if (requirement.kind === 'broadcast') return this.exchange(input, { kind: 'broadcast' });
    const options = 'keys' in requirement ? [this.exchange(input, { kind: 'hash', keys: requirement.keys })] : [];
    if (requirement.kind !== 'hash') options.push(this.exchange(input, SINGLE), this.coalesce(input));
    return cheapest(options);
  }

  add(
    { op, children, distribution = children[0].distribution, work = 0, delay = 0 }: Step,
    { output, rows, width }: Shape,
  ): Candidate {
    const threads = distribution.kind === 'single' ? 1 / this.serialRisk : this.costs.parallelism;
    const cost = sumOf(children, (child) => child.cost) + work / threads + delay;
    return { op, children, output, estimatedRows: rows, width, distribution, cost };
  }

  /** Work on one thread is priced higher, since a low estimate hurts most where other threads cannot help. */
  private get serialRisk(): number {
    return this.costs.parallelism > 1 ? 2 : 1;
  }

  exchange(input: Candidate, partitioning: Partitioning): Candidate {
    const isShuffle = 'keys' in partitioning;
    const { kind } = partitioning;
    const step: Step = {
      op: { kind: 'Exchange', id: ++this.lastExchangeId, partitioning },
      children: [input],
      distribution: isShuffle ? (kind === 'hash' ? hashedOn(partitioning.keys) : SCATTERED) : partitioning,
      work: this.costs.exchange(volumeOf(input), isShuffle),
      delay: this.costs.stage * (isShuffle ? 3 : 1),
    };
    return this.add(step, { ...volumeOf(input), output: input.output });
  }

  /** Saves a stage, but one thread does the work that all would have shared. */
  private coalesce(input: Candidate): Candidate {
    const delay = costInStage(input) * (this.costs.parallelism * this.serialRisk - 1);
    return this.add(
      { op: { kind: 'Coalesce' }, children: [input], distribution: SINGLE, delay },
      { ...volumeOf(input), output: input.output },
    );
  }
}

const cheapest = (candidates: readonly Candidate[]): Candidate =>
  candidates.reduce((a, b) => (b.cost < a.cost ? b : a));

function costInStage(candidate: Candidate): number {
  if (candidate.op.kind === 'Exchange') return 0;
  return candidate.cost - sumOf(candidate.children, (child) => child.cost - costInStage(child));
}
