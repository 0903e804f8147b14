import { getOrCreate, uniqueBy } from '../../core/collections.ts';
import { Int } from '../../core/types.ts';
import {
  type Attribute,
  childrenOf,
  type Expression,
  expressionKey,
  newColumn,
  replaceParts,
  somePart,
  type WindowCall,
  windowKey,
} from '../expressions/expression.ts';
import { WHOLE_PARTITION } from '../expressions/frames.ts';
import { Projection } from './build.ts';
import type { LogicalPlan } from './logical-plan.ts';
import { Window, type WindowColumn, type WindowKeys } from './window.ts';

const hasWindow = (expression: Expression): boolean => somePart(expression, ({ kind }) => kind === 'window');

/** Computes the window functions of `expressions` over `input`, and gives the expressions with columns in their place. */
export function withWindows(
  input: LogicalPlan,
  expressions: readonly Expression[],
): { plan: LogicalPlan; expressions: Expression[] } {
  const windows = new Map<string, { sample: WindowCall; functions: Map<string, WindowColumn> }>();
  const columnFor = (part: Expression): Expression | undefined => {
    if (part.kind !== 'window' || childrenOf(part).some(hasWindow)) return undefined;
    const { functions } = getOrCreate(windows, windowKey(part), () => ({ sample: part, functions: new Map() }));
    const { call } = part;
    return getOrCreate(functions, expressionKey(part), () => ({ column: newColumn(call.name, part), call })).column;
  };
  const rewritten = expressions.map((expression) => replaceParts(expression, columnFor));

  const keys = new Projection(input);
  const nodes = [...windows.values()].map(({ sample, functions }) => ({
    partitionBy: uniqueBy(
      sample.partitionBy.map((key) => keys.columnFor(key)),
      ({ id }) => id,
    ),
    orders: sample.orders.map((order) => ({ ...order, expression: keys.columnFor(order.expression) })),
    functions: [...functions.values()],
  }));
  // Windows without partitions go last, since they bring all rows to one thread.
  const ordered = nodes.toSorted((a, b) => Number(a.partitionBy.length === 0) - Number(b.partitionBy.length === 0));
  const plan = ordered.reduce((below, args) => new Window(args, below), keys.plan);
  return rewritten.some(hasWindow) ? withWindows(plan, rewritten) : { plan, expressions: rewritten };
}

/** `input` with a column that numbers the rows of each partition from 1. */
export function withRowNumber(input: LogicalPlan, keys: WindowKeys): { plan: LogicalPlan; number: Attribute } {
  const column = newColumn('row_number', { type: Int, nullable: false });
  const call = { name: 'row_number', args: [], type: Int, frame: WHOLE_PARTITION, ignoreNulls: false };
  return { plan: new Window({ ...keys, functions: [{ column, call }] }, input), number: column };
}
