/** The plans of recent queries, for when the very same query runs again over the very same tables. */
import type { OpenSources } from '../../catalyst/analyzer/analyze.ts';
import { isVolatile } from '../../catalyst/analyzer/common-tables/stored.ts';
import type { QueryContext } from '../../catalyst/functions/definition.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import type { Result } from '../../catalyst/plans/nodes.ts';
import { getOrCreate, Recent } from '../../core/collections.ts';
import type { Settings } from '../options.ts';
import { LONGEST_KEY, type Plan, watchingClock } from './plan-cache.ts';
import { type Shape, textOf } from './shape.ts';

const MOST_PLANS = 64;

/** A plan lies at the end of a path through its settings and tables, so that it keeps none of them alive. */
interface Branch {
  readonly next: WeakMap<object, Branch>;
  plan?: Plan;
}

const newBranch = (): Branch => ({ next: new WeakMap() });

/** Any other table was made for this run, and a transform may have state. */
function readsOnly({ op, children }: PhysicalPlan, tables: readonly object[]): boolean {
  if (op.kind === 'Scan') return tables.includes(op.table);
  return op.kind !== 'MapBatches' && children.every((child) => readsOnly(child, tables));
}

export class Repeats {
  private readonly roots = new Recent<string, Branch>(MOST_PLANS);

  find(
    shape: Shape,
    opened: OpenSources,
    settings: Settings,
    context: QueryContext,
    plan: (context: QueryContext) => Plan & { readonly resolved: Result },
  ): Plan {
    // The rules of an extension may depend on anything, such as who is asking.
    if (settings.extensions.length > 0 || shape.key.length > LONGEST_KEY) return plan(context);
    const tables = shape.sources.map((open) => opened.get(open) as object);
    const key = `${context.timeZone} ${JSON.stringify(context.database)} ${shape.key} ${shape.values.map(textOf)}`;
    let branch = getOrCreate(this.roots, key, newBranch);
    for (const step of [settings, ...tables]) branch = getOrCreate(branch.next, step, newBranch);
    if (branch.plan) return branch.plan;

    const watched = watchingClock(context);
    const { schema, physical, resolved } = plan(watched);
    if (!watched.wasRead && !isVolatile(resolved) && readsOnly(physical, tables)) branch.plan = { schema, physical };
    return { schema, physical };
  }
}
