import { getOrCreate } from '../../core/collections.ts';
import { widthOf } from '../cost/cost-model.ts';
import type { Estimator } from '../cost/estimator.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { JoinMethod } from '../plans/hints.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Aggregate, Filter, Join, Scan } from '../plans/nodes.ts';
import { findRepeatedAggregates, isWorthSharing, Shared } from './common-subplans.ts';
import { eagerAggregations } from './eager-aggregation.ts';
import { withHostedAlternative } from './hosted-plans.ts';
import { isReorderable } from './join-graph.ts';
import { exploreJoins } from './join-order.ts';
import { withProjections } from './projections.ts';
import type { Candidate } from './search.ts';

/** One way to compute a group: an operator over other groups. Only the kind and `args` of `node` count. */
export interface Alternative {
  readonly node: LogicalPlan;
  readonly inputs: readonly Group[];
}

/** Plans that give the same rows. */
export interface Group {
  /** Any one of them, for its columns. */
  readonly plan: LogicalPlan;
  readonly rows: number;
  /** The bytes a row takes when it is moved. */
  readonly width: number;
  readonly alternatives: readonly Alternative[];
  /** Once a query runs, the one plan left for a group that is done or underway. */
  readonly settled?: Candidate;
  /** How the user wants it joined. */
  readonly hint?: JoinMethod | undefined;
}

/** The groups of one query. */
export class Memo {
  private readonly groups = new Map<LogicalPlan, Group>();
  /** Columns that are used after the filter on their scan, and so may have to be moved. */
  private readonly carried = new Set<number>();
  private readonly repeated: ReadonlySet<LogicalPlan>;

  constructor(
    root: LogicalPlan,
    readonly estimator: Estimator,
    private readonly explores = true,
  ) {
    this.repeated = findRepeatedAggregates(root);
    root.transformDown((node) => {
      if (!(node instanceof Filter && node.child instanceof Scan))
        for (const { id } of node.references) this.carried.add(id);
      return node;
    });
  }

  groupOf(plan: LogicalPlan): Group {
    return getOrCreate(this.groups, plan, () => {
      if (this.explores && isReorderable(plan)) return exploreJoins(plan, this);
      const inputs = plan.children.map((_, i) => this.inputOf(plan, i));
      const local = this.groupOver(plan, inputs);
      const written = this.explores ? withHostedAlternative(withProjections(local)) : local;
      if (!this.explores || !(plan instanceof Aggregate)) return written;
      const group = {
        ...written,
        alternatives: [...written.alternatives, ...eagerAggregations(plan, inputs[0], this)],
      };
      return this.repeated.has(plan) && isWorthSharing(group) ? this.groupOver(new Shared({}, plan), [group]) : group;
    });
  }

  /** The group whose one alternative is `node` over `inputs`. */
  groupOver(node: LogicalPlan, inputs: readonly Group[]): Group {
    const rows = this.estimator.rowsGiven(
      node,
      inputs.map((input) => input.rows),
    );
    return { plan: node, rows, width: this.widthOf(node.output), alternatives: [{ node, inputs }] };
  }

  /** The group of one child of `plan`, with the hint that `plan` has for it. */
  inputOf(plan: LogicalPlan, index: number): Group {
    const group = this.groupOf(plan.children[index]);
    const hint = plan instanceof Join ? plan.args.hints?.[index] : undefined;
    return hint ? { ...group, hint } : group;
  }

  widthOf(columns: readonly Attribute[]): number {
    return widthOf(columns.filter(({ id }) => this.carried.has(id)));
  }
}
