import { getOrCreate, Recent } from '../../core/collections.ts';
import type { CostModel } from '../cost/cost-model.ts';
import { Estimator } from '../cost/estimator.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { Result } from '../plans/nodes.ts';
import { isMisjudged, remainderOf } from './adaptation.ts';
import { planShared } from './common-subplans.ts';
import { ANY } from './distribution.ts';
import { type Group, Memo } from './memo.ts';
import type { QueryPlan } from './physical-plan.ts';
import { checkRequiredFilters } from './required-filters.ts';
import { addRuntimeFilters } from './runtime-filters.ts';
import { Search, type SearchOptions, type Strategy } from './search.ts';
import { planAggregate } from './strategies/aggregation.ts';
import { planRowByRow, planUnion, planValues } from './strategies/basic.ts';
import { planJavaScript } from './strategies/javascript.ts';
import { planJoin } from './strategies/joins.ts';
import { planLimit, planSort } from './strategies/ordering.ts';
import { planRepartition } from './strategies/repartition.ts';
import { planScan } from './strategies/scan.ts';
import { planWindow } from './strategies/window.ts';
import { trimOutputs } from './trim-outputs.ts';

const STRATEGIES: readonly Strategy[] = [
  planScan,
  planValues,
  planRowByRow,
  planUnion,
  planJoin,
  planAggregate,
  planWindow,
  planSort,
  planLimit,
  planRepartition,
  planShared,
  planJavaScript,
];

/** The cheapest way to run an optimized query. Its output is the query's columns, in order. */
export function planQuery(
  query: Result,
  costs: CostModel,
  context: QueryContext,
  options: SearchOptions = {},
): QueryPlan {
  const strategies = [...STRATEGIES, ...(options.strategies ?? [])];
  const estimator = new Estimator();
  const planGroup = (root: Group): QueryPlan => {
    const best = new Search(strategies, costs, estimator, context, options).best(root, ANY);
    // A plan that runs again mostly meets the same surprises.
    const revisions = new Recent<string, QueryPlan>(1);
    const adapt: QueryPlan['adapt'] = (measured) =>
      options.costBased !== false && isMisjudged(best, measured)
        ? getOrCreate(revisions, [...measured].join(' '), () => planGroup(remainderOf(best, measured, estimator)))
        : undefined;
    const filtered = addRuntimeFilters(best, estimator);
    checkRequiredFilters(filtered);
    return { ...trimOutputs(filtered, query.output), output: query.output, adapt };
  };
  return planGroup(new Memo(query, estimator, options.costBased).groupOf(query.child));
}
