import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { RuntimeFilter } from '../../catalyst/planner/physical-plan.ts';
import { range, uniqueBy } from '../../core/collections.ts';
import { readBlock } from '../../core/columns/block.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { ScanRequest } from '../../core/connector/table.ts';
import { type Value, valueKey } from '../../core/values/value.ts';
import type { TaskContext } from '../executors/task-context.ts';
import { rowsIn } from '../scheduler/stage.ts';

/** A source may compare each of them with the statistics of each of its pages. */
const MAX_HINTED_ROWS = 256;

type Offer = Omit<RuntimeFilter, 'maxKeys'>;

function distinctKeys({ task }: TaskContext, { source, sourceColumn }: Offer): Value[] {
  const position = task.stage.inputs[source].findIndex(({ id }) => id === sourceColumn.id);
  const values = task.inputs[source].flatMap((block) =>
    range(block.rowCount).map(valueReader(readBlock(block).column(position), sourceColumn.type)),
  );
  return uniqueBy(values, valueKey).filter((key) => key !== null);
}

/** Leaves the distinct keys of a join's build side for the scan of a column, unless it already has fewer. */
export function offerLookup(context: TaskContext, offer: Offer, batchSize: number): void {
  const [keys, known] = [distinctKeys(context, offer), context.lookups.get(offer.column.id)];
  if (!known || keys.length < known.keys.length) context.lookups.set(offer.column.id, { keys, batchSize });
}

/** Text has no useful range, so a scan is told the keys themselves if they are few. */
export function offerTextHint(context: TaskContext, offer: Offer): void {
  if (offer.column.type.kind !== 'string' || rowsIn(context.task.inputs[offer.source]) > MAX_HINTED_ROWS) return;
  const keys = distinctKeys(context, offer);
  // Bytes that are not UTF-8 do not survive being a string.
  if (!keys.some((key) => String(key).includes('\uFFFD'))) context.textHints.set(offer.column.id, keys);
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
