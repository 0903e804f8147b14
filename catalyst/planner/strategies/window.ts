import { widthOf } from '../../cost/cost-model.ts';
import { type Definition, newColumn } from '../../expressions/expression.ts';
import { findFunction } from '../../functions/registry.ts';
import { Window } from '../../plans/window.ts';
import { type Strategy, shapeOf } from '../search.ts';

/** Brings each partition's rows together. Aggregates give their states, which a projection then finishes. */
export const planWindow: Strategy = (node, [input], group, search) => {
  if (!(node instanceof Window)) return [];
  const { partitionBy, orders } = node.args;
  const results: Definition[] = [];
  const functions = node.args.functions.map(({ column, call }) => {
    const definition = findFunction(call.name);
    const fold = definition?.kind === 'aggregate' ? definition.fold : undefined;
    if (!fold) return { call, columns: [column] };
    const slots = fold.state(
      call.args.map(({ type }) => type),
      false,
    );
    const columns = slots.map((slot) => newColumn(`${call.name}_state`, slot));
    results.push({ column, expression: fold.finish?.(columns, call.type) ?? columns[0] });
    return { call, columns };
  });

  const added = functions.flatMap(({ columns }) => columns);
  const work = search.costs.sort(input, undefined) + search.costs.stream(input.rows * added.length);
  return search.clustered(input, partitionBy).map((child) => {
    const window = search.add(
      { op: { kind: 'Window', partitionBy, orders, functions }, children: [child], work },
      { output: [...input.plan.output, ...added], rows: group.rows, width: input.width + widthOf(added) },
    );
    if (results.length === 0) return window;
    return search.add({ op: { kind: 'Project', definitions: results }, children: [window] }, shapeOf(group));
  });
};
