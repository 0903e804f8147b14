/** Plans that serve again, for queries that differ only in their values and in the rows of their tables. */
import { type OpenSources, resolveQuery } from '../../catalyst/analyzer/analyze.ts';
import { isVolatile } from '../../catalyst/analyzer/common-tables/stored.ts';
import { Spool } from '../../catalyst/analyzer/spools.ts';
import type { QueryContext } from '../../catalyst/functions/definition.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import type { Result } from '../../catalyst/plans/nodes.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { getOrCreate, Recent } from '../../core/collections.ts';
import type { Table } from '../../core/connector/table.ts';
import { QuernError } from '../../core/errors.ts';
import { type Schema, typeName } from '../../core/types.ts';
import { type Shape, textOf } from './shape.ts';
import { standInFor, Template } from './template.ts';

export interface Plan {
  readonly schema: Schema;
  readonly physical: PhysicalPlan;
}

type Planner = (resolved: Result, context: QueryContext) => Plan;

interface Entry {
  readonly schema: Schema;
  readonly template: Template;
  readonly cost: number;
}

const MOST_PLANS = 128;
export const LONGEST_KEY = 100_000;

/** In expected nanoseconds. Beside more work than this, planning for the values at hand is cheap, and may pay. */
const MOST_COST = { prepared: 30e6, recurring: 1e6 };

/** Why a query may take a plan that was not made for its values. */
export type Reuse = keyof typeof MOST_COST;

/** A source with a language, an index or a layout of its own gains more from a plan that was made for it. */
const isLocal = (table: Table | QuernError | undefined): table is Table =>
  table !== undefined &&
  !(table instanceof QuernError) &&
  !table.statement &&
  !table.lookups &&
  !table.transferCost &&
  !table.aggregate &&
  !table.requires &&
  !(table.partitioning || table.ordering || table.projections) &&
  !(table instanceof Spool);

/** A table is planned for again once it has grown or shrunk about fourfold. */
function describeTable({ schema, statistics }: Table): string {
  const columns = schema.map(({ name, type, nullable }) => `${JSON.stringify(name)} ${typeName(type)} ${nullable}`);
  return `\n${statistics && Math.floor(Math.log2(statistics.rowCount) / 2)} ${columns}`;
}

/** A plan that has read the clock holds that time as a constant. */
export function watchingClock({ timeZone, database, now }: QueryContext): QueryContext & { wasRead: boolean } {
  const watched = {
    timeZone,
    database,
    wasRead: false,
    get now() {
      watched.wasRead = true;
      return now;
    },
  };
  return watched;
}

function entryFor(
  relation: Relation,
  { sources, slots }: Shape,
  tables: readonly Table[],
  context: QueryContext,
  plan: Planner,
): Entry | undefined {
  const query = watchingClock(context);
  const standIns = tables.map(standInFor);
  try {
    const resolved = resolveQuery(relation, new Map(sources.map((open, i) => [open, standIns[i]])), query, { slots });
    if (query.wasRead || isVolatile(resolved)) return undefined;
    const { schema, physical } = plan(resolved, query);
    const template = new Template(physical, standIns);
    return template.isGeneral && !query.wasRead ? { schema, template, cost: physical.cost ?? 0 } : undefined;
  } catch (error) {
    // Planning with the values either succeeds, or fails in the user's own terms.
    if (error instanceof QuernError) return undefined;
    throw error;
  }
}

/** Nothing in it goes stale: a key has all that its plan depends on, with views expanded and tables' columns listed. */
export class PlanCache {
  /** `null` marks a query that must be planned each time. */
  private readonly entries = new Recent<string, Entry | null>(MOST_PLANS);

  private readonly latestValues = new Recent<string, string>(MOST_PLANS);

  /** Whether a query of this shape has just run with other values, as an app's queries do. */
  recurs({ key, values }: Shape): boolean {
    if (values.length === 0 || key.length > LONGEST_KEY) return false;
    const [earlier, text] = [this.latestValues.get(key), String(values.map(textOf))];
    this.latestValues.set(key, text);
    return earlier !== undefined && earlier !== text;
  }

  /** A plan for this run, unless the query needs one of its own. */
  find(
    relation: Relation,
    shape: Shape,
    reuse: Reuse,
    opened: OpenSources,
    context: QueryContext,
    plan: Planner,
  ): Plan | undefined {
    const tables = shape.sources.map((open) => opened.get(open));
    if (!tables.every(isLocal) || shape.key.length > LONGEST_KEY) return undefined;
    // A source that no thread can load may be anywhere, and an exact filter or a limit may spare it much work.
    if (reuse === 'recurring' && tables.some((table) => table.pushdown && !table.module)) return undefined;
    const key = `${context.timeZone} ${JSON.stringify(context.database)} ${shape.key}${tables.map(describeTable)}`;
    const entry = getOrCreate(this.entries, key, () => entryFor(relation, shape, tables, context, plan) ?? null);
    if (!entry || entry.cost > MOST_COST[reuse]) return undefined;
    return { schema: entry.schema, physical: entry.template.fill(shape.values, tables, context) };
  }
}
