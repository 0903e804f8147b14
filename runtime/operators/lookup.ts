import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { RuntimeFilter } from '../../catalyst/planner/physical-plan.ts';
import { range, uniqueBy } from '../../core/collections.ts';
import { readBlock } from '../../core/columns/block.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { ScanRequest } from '../../core/connector/table.ts';
import { valueKey } from '../../core/values/value.ts';
import type { TaskContext } from '../executors/task-context.ts';

/** Leaves the distinct keys of a join's build side for the scan of `column`, unless it already has fewer. */
export function offerLookup(
  { task, lookups }: TaskContext,
  { column, source, sourceColumn }: Omit<RuntimeFilter, 'maxKeys'>,
  batchSize: number,
): void {
  const position = task.stage.inputs[source].findIndex(({ id }) => id === sourceColumn.id);
  const values = task.inputs[source].flatMap((block) =>
    range(block.rowCount).map(valueReader(readBlock(block).column(position), sourceColumn.type)),
  );
  const keys = uniqueBy(values, valueKey).filter((key) => key !== null);
  const known = lookups.get(column.id);
  if (!known || keys.length < known.keys.length) lookups.set(column.id, { keys, batchSize });
}

/** One request for each batch of keys, or `request` alone if the scan has no keys to look up. */
export function lookupRequests(
  context: TaskContext,
  columns: readonly Attribute[],
  request: ScanRequest,
): ScanRequest[] {
  for (const [index, { id }] of columns.entries()) {
    const lookup = context.lookups.get(id);
    if (!lookup) continue;
    const { keys, batchSize } = lookup;
    return range(Math.ceil(keys.length / batchSize)).map((batch) => {
      const values = keys.slice(batch * batchSize, (batch + 1) * batchSize);
      return { ...request, filters: [...request.filters, { kind: 'in', column: request.columns[index], values }] };
    });
  }
  return [request];
}
