import { getOrCreate } from '../../core/collections.ts';
import { allOf } from '../expressions/predicates.ts';
import { filtered } from '../plans/build.ts';
import { Join } from '../plans/nodes.ts';
import { withHostedAlternative } from './hosted-plans.ts';
import { isSingle, JoinGraph, type Mask } from './join-graph.ts';
import type { Alternative, Group, Memo } from './memo.ts';

/** Up to this many relations every bushy tree is considered; past it the search is greedy. */
const MAX_EXHAUSTIVE = 10;

/** A second split of a set stays in the memo if its rough cost is within this factor of the best. */
const RUNNER_UP_MARGIN = 1.1;

interface Split {
  readonly left: Mask;
  readonly right: Mask;
  readonly cost: number;
}

/** Finds good orders for a tree of joins by a rough cost, and leaves the choice among them to the physical search. */
export function exploreJoins(root: Join, memo: Memo): Group {
  const search = new OrderSearch(new JoinGraph(root, memo));
  return search.groupOf(search.run());
}

class OrderSearch {
  /** The best ways found to join each set, the cheapest first. */
  private readonly splits = new Map<Mask, Split[]>();
  private readonly groups = new Map<Mask, Group>();

  constructor(private readonly graph: JoinGraph) {}

  run(): Mask {
    const { all, relations } = this.graph;
    if (relations.length <= MAX_EXHAUSTIVE) this.joinExhaustively();
    if (!this.splits.has(all)) this.joinGreedily();
    return all;
  }

  groupOf(set: Mask): Group {
    if (isSingle(set)) return this.graph.relations[Math.log2(set)];
    return getOrCreate(this.groups, set, () => {
      const [best, ...others] = this.splits.get(set) as Split[];
      const alternatives = [best, ...others.filter(({ cost }) => cost < RUNNER_UP_MARGIN * best.cost)].map((split) =>
        this.alternativeFor(split),
      );
      return withHostedAlternative({
        plan: alternatives[0].node,
        rows: this.graph.rows(set),
        width: this.graph.width(set),
        alternatives,
      });
    });
  }

  private alternativeFor({ left, right }: Split): Alternative {
    const inputs = [this.groupOf(left), this.groupOf(right)];
    const conditions = this.graph.conditionsBetween(left, right);
    const attachment = this.graph.attachment(right);
    const node = new Join(
      attachment?.join.args ?? { type: 'inner', condition: allOf(conditions) },
      inputs[0].plan,
      inputs[1].plan,
    );
    if (!attachment || conditions.length === 0) return { node, inputs };
    // Conditions from further up apply to the outer join's result, and not to its matching.
    const set = left | right;
    const joined: Group = {
      plan: node,
      rows: this.graph.rows(set),
      width: this.graph.width(set),
      alternatives: [{ node, inputs }],
    };
    return { node: filtered(node, conditions), inputs: [joined] };
  }

  private costOf(set: Mask): number | undefined {
    return isSingle(set) ? 0 : this.splits.get(set)?.[0].cost;
  }

  /** Building on the smaller side costs by its bytes; probing and emitting cost by the row. */
  private stepCost(left: Mask, right: Mask): number {
    const { graph } = this;
    const [leftRows, rightRows] = [graph.rows(left), graph.rows(right)];
    const output = 2 * graph.rows(left | right);
    if (!graph.hasKeys(left, right)) return leftRows * rightRows + output;
    const hashing = (build: Mask, buildRows: number, probeRows: number): number =>
      buildRows * (8 + 0.4 * graph.width(build)) + 2 * probeRows;
    return Math.min(hashing(left, leftRows, rightRows), hashing(right, rightRows, leftRows)) + output;
  }

  /** The two sets in the order in which they can be joined, if they can. */
  private oriented(a: Mask, b: Mask): [Mask, Mask] | undefined {
    const [left, right] = this.graph.attachment(a) ? [b, a] : [a, b];
    return this.graph.canJoin(left, right) ? [left, right] : undefined;
  }

  private record([left, right]: [Mask, Mask]): void {
    const cost = (this.costOf(left) ?? 0) + (this.costOf(right) ?? 0) + this.stepCost(left, right);
    const splits = getOrCreate(this.splits, left | right, () => []);
    const position = splits.findIndex((split) => cost < split.cost);
    splits.splice(position < 0 ? splits.length : position, 0, { left, right, cost });
    splits.length = Math.min(splits.length, 2);
  }

  private joinExhaustively(): void {
    const solved = new Uint8Array(this.graph.all + 1);
    for (let set = 1; set <= this.graph.all; set++) {
      for (let part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
        const pair = solved[part] && solved[set ^ part] ? this.oriented(set ^ part, part) : undefined;
        if (pair && this.graph.isLinked(pair[0], pair[1])) this.record(pair);
      }
      solved[set] = Number(this.costOf(set) !== undefined);
    }
  }

  /** Always makes the join that leaves the fewest rows, and takes a cross product only when nothing is linked. */
  private joinGreedily(): void {
    const { graph } = this;
    let parts = graph.relations.map((_, i) => 1 << i);
    while (parts.length > 1) {
      const pairs = parts
        .flatMap((a, i) => parts.slice(i + 1).map((b) => this.oriented(a, b)))
        .filter((pair) => pair !== undefined);
      const linked = pairs.filter(([left, right]) => graph.isLinked(left, right));
      const rows = ([left, right]: [Mask, Mask]): number => graph.rows(left | right);
      const best = (linked.length > 0 ? linked : pairs).reduce((a, b) => (rows(b) < rows(a) ? b : a));
      if (!this.splits.has(best[0] | best[1])) this.record(best);
      parts = [...parts.filter((part) => !best.includes(part)), best[0] | best[1]];
    }
  }
}
