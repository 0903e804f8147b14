import { type CostModel, threadCostModel } from '../../catalyst/cost/cost-model.ts';
import { OPTIMIZER_BATCHES } from '../../catalyst/optimizer/batches.ts';
import { executeBatches } from '../../catalyst/optimizer/rule-executor.ts';
import { parseSchema } from '../../catalyst/parser/parse.ts';
import type { QueryPlan } from '../../catalyst/planner/physical-plan.ts';
import { planQuery } from '../../catalyst/planner/planner.ts';
import type { Result } from '../../catalyst/plans/nodes.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Table } from '../../core/connector/table.ts';
import { CONTEXT, planOf } from './plans.ts';

/** The physical plan of a query over tables of the given sizes, each with a key `id`, a `kind` of 100 values and a `note`. */
export async function sizedPlan(
  sql: string,
  sizes: Readonly<Record<string, number>>,
  costs: CostModel = threadCostModel(8),
): Promise<QueryPlan> {
  const views = Object.entries(sizes).map(([name, rowCount]): [string, Relation] => {
    const table: Table = {
      name,
      schema: parseSchema('id INT, kind INT, note STRING'),
      statistics: { rowCount, columns: [{ distinctCount: rowCount }, { distinctCount: 100 }] },
      async *scan() {},
    };
    return [name, { kind: 'source', open: () => table }];
  });
  const optimized = executeBatches(await planOf(sql, new Map(views)), OPTIMIZER_BATCHES, CONTEXT);
  return planQuery(optimized as Result, costs, CONTEXT);
}
