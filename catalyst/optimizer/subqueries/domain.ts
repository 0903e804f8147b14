/**
 * General decorrelation, after Neumann and Kemper's "Unnesting Arbitrary Queries". The domain is the distinct values
 * of the outer columns. A correlated plan is rewritten to run for all of them at once, with the domain's columns
 * added to its output.
 */

import { uniqueBy } from '../../../core/collections.ts';
import { unsupported } from '../../../core/errors.ts';
import {
  type Attribute,
  asNullable,
  type Definition,
  idsOf,
  literal,
  renew,
  TRUE,
} from '../../expressions/expression.ts';
import { allOf, predicate } from '../../expressions/predicates.ts';
import { call } from '../../functions/call.ts';
import { aggregateFunction } from '../../functions/registry.ts';
import { oneRow, projected, withColumns } from '../../plans/build.ts';
import { Generate } from '../../plans/generate.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import {
  Aggregate,
  Expand,
  Filter,
  Join,
  keepsUnmatchedRight,
  Limit,
  Project,
  Sort,
  Union,
  Values,
} from '../../plans/nodes.ts';
import { copyPlan, mapColumns } from '../../plans/rename.ts';
import { Window } from '../../plans/window.ts';
import { limitEach } from './limits.ts';

export const dependsOn = (plan: LogicalPlan, outer: ReadonlySet<number>): boolean =>
  plan.freeColumns.some(({ id }) => outer.has(id));

export interface Unnested {
  readonly plan: LogicalPlan;
  /** The column of `plan` that stands for each outer column. */
  readonly domain: readonly Attribute[];
}

/** `plan`, which uses the columns `outer` of `source`, for every value that they take there. */
export function overDomain(plan: LogicalPlan, source: LogicalPlan, outer: readonly Attribute[]): Unnested {
  return new DomainPusher(source, outer).push(plan);
}

/** Rows with expressions that cannot be computed ahead of time, as projections. */
export function valuesAsUnion({ args: { columns, rows } }: Values): LogicalPlan {
  const inputs = rows.map((row) => withColumns(oneRow(), row));
  return new Union({ columns, inputs: inputs.map((input) => input.columns) }, ...inputs.map(({ plan }) => plan));
}

/**
 * Outer-joins `aggregate` through `join`, and gives `count` and its like their results for no rows in place of NULL.
 * `renamed` has the columns that hold those aggregates below the join.
 */
export function restoringEmptyResults(
  aggregate: Aggregate,
  join: (input: LogicalPlan, renamed: ReadonlyMap<number, Attribute>) => LogicalPlan,
): LogicalPlan {
  const renamed = new Map<number, Attribute>();
  const restored: Definition[] = [];
  const aggregates = aggregate.args.aggregates.map(({ column, expression }) => {
    const { empty } = aggregateFunction(expression.name);
    if (empty === undefined) return { column, expression };
    const inner = renew(column);
    renamed.set(column.id, inner);
    restored.push({ column, expression: call('coalesce', asNullable(inner), literal(empty, column.type)) });
    return { column: inner, expression };
  });
  return projected(join(aggregate.withArgs({ aggregates }), renamed), restored);
}

const sameDomain = (a: Unnested, b: Unnested) => a.domain.map((column, i) => predicate('<=>', column, b.domain[i]));

class DomainPusher {
  private readonly outerIds: ReadonlySet<number>;

  constructor(
    private readonly source: LogicalPlan,
    private readonly outer: readonly Attribute[],
  ) {
    this.outerIds = idsOf(outer);
  }

  push(plan: LogicalPlan): Unnested {
    if (!dependsOn(plan, this.outerIds)) {
      const values = this.newDomain();
      return { plan: new Join({ type: 'inner', condition: TRUE }, plan, values.plan), domain: values.domain };
    }
    if (plan instanceof Join) return this.pushIntoJoin(plan);
    if (plan instanceof Union) return this.pushIntoUnion(plan);
    if (plan instanceof Values) return this.push(valuesAsUnion(plan));
    if (plan instanceof Aggregate) return this.pushIntoAggregate(plan);
    if (plan instanceof Sort) return this.push(plan.child);
    if (plan instanceof Window) return this.pushIntoWindow(plan);
    if (plan instanceof Limit) {
      const { plan: child, domain } = this.push(plan.child);
      return { plan: limitEach(plan, child, domain), domain };
    }
    if (!(plan instanceof Filter || plan instanceof Project || plan instanceof Expand || plan instanceof Generate)) {
      throw unsupported({ feature: `A correlated subquery with a ${plan.kind} above its outer references` });
    }
    const { plan: child, domain } = this.push(plan.child);
    return { plan: this.bound(plan as LogicalPlan, domain).withChildren([child]), domain };
  }

  private newDomain(): Unnested {
    const { plan, copyOf } = copyPlan(this.source);
    const domain = this.outer.map(copyOf);
    return { plan: new Aggregate({ keys: domain, aggregates: [] }, plan), domain };
  }

  /** The node itself, using `domain` in place of the outer columns. */
  private bound<Plan extends LogicalPlan>(plan: Plan, domain: readonly Attribute[]): Plan {
    return plan.withArgs(
      mapColumns(plan.args, (column) => domain[this.outer.findIndex(({ id }) => id === column.id)] ?? column),
    );
  }

  private pushIntoAggregate(original: Aggregate): Unnested {
    const below = this.push(original.child);
    const { keys, aggregates } = this.bound(original, below.domain).args;
    const grouped = new Aggregate(
      { keys: uniqueBy([...keys, ...below.domain], ({ id }) => id), aggregates },
      below.plan,
    );
    if (keys.length > 0) return { plan: grouped, domain: below.domain };
    const all = this.newDomain();
    const condition = allOf(sameDomain(all, below));
    return {
      plan: restoringEmptyResults(grouped, (input) => new Join({ type: 'left', condition }, all.plan, input)),
      domain: all.domain,
    };
  }

  private pushIntoWindow(window: Window): Unnested {
    const { plan, domain } = this.push(window.child);
    const { args } = this.bound(window, domain);
    return { plan: new Window({ ...args, partitionBy: [...domain, ...args.partitionBy] }, plan), domain };
  }

  private pushIntoUnion({ args, children }: Union): Unnested {
    const inputs = children.map((child) => this.push(child));
    const domain = this.outer.map((column) => asNullable(renew(column)));
    const columns = {
      columns: [...args.columns, ...domain],
      inputs: args.inputs.map((input, i) => [...input, ...inputs[i].domain]),
    };
    return { plan: new Union(columns, ...inputs.map(({ plan }) => plan)), domain };
  }

  private pushIntoJoin(join: Join): Unnested {
    const { type } = join.args;
    const [usesLeft, usesRight] = join.children.map((side) => dependsOn(side, this.outerIds));
    const oneSide =
      !usesRight && !keepsUnmatchedRight(type)
        ? 0
        : !usesLeft && (type === 'inner' || type === 'right')
          ? 1
          : undefined;
    if (oneSide !== undefined) {
      const { plan, domain } = this.push(join.children[oneSide]);
      return { plan: this.bound(join, domain).withChildren(join.children.with(oneSide, plan)), domain };
    }
    const [left, right] = join.children.map((side) => this.push(side));
    const condition = allOf([...sameDomain(left, right), this.bound(join, left.domain).args.condition]);
    const plan = new Join({ ...join.args, condition }, left.plan, right.plan);
    if (type !== 'full') return { plan, domain: (type === 'right' ? right : left).domain };
    const merged = withColumns(
      plan,
      left.domain.map((column, i) => call('coalesce', asNullable(column), asNullable(right.domain[i]))),
    );
    return { plan: merged.plan, domain: merged.columns };
  }
}
