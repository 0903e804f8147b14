import { batchOfColumns } from '../../../core/columns/batch.ts';
import { columnOf, valueReader } from '../../../core/columns/values.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Attribute } from '../../expressions/expression.ts';
import { AwaitCall, Transform } from '../../plans/javascript.ts';
import type { BatchTransform } from '../physical-plan.ts';
import type { Strategy } from '../search.ts';
import { mapBatches } from './map-batches.ts';

/** Passes on the columns `kept`, and adds the results of the calls, in the order of their rows. */
const awaiting = ({ code, guard, inputs, column }: AwaitCall['args'], kept: readonly Attribute[]): BatchTransform =>
  async function* (batches, { signal }) {
    const { default: pMap } = await import('p-map');
    for await (const batch of batches) {
      const columns = kept.map((_, i) => batch.column(i));
      const [isReached, ...readers] = [guard, ...inputs].map(({ id, type }) =>
        valueReader(columns[kept.findIndex((each) => each.id === id)], type),
      );
      const resultOf = (row: number): Value | Promise<Value> =>
        isReached(row) ? code.run(...readers.map((read) => read(row))) : null;
      const results = await pMap(new Array(batch.rowCount).keys(), resultOf, {
        concurrency: code.concurrency ?? 1,
        signal,
      });
      yield batchOfColumns(batch.rowCount, [...columns, columnOf(column.type, results)]);
    }
  };

export const planJavaScript: Strategy = (node, [input], result, search) => {
  if (node instanceof Transform) {
    const { name, inputs, columns, transform } = node.args;
    return [mapBatches({ name, inputs, columns, transform }, input, result, search)];
  }
  if (!(node instanceof AwaitCall)) return [];
  const inputs = node.child.output;
  const op = { name: node.args.code.name, inputs, columns: node.output, transform: awaiting(node.args, inputs) };
  return [mapBatches(op, input, result, search)];
};
