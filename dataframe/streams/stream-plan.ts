/** A query can stream if its result is the union of its results for each event, or for each window of events. */
import {
  type Attribute,
  type Definition,
  type Expression,
  isCall,
  type Literal,
  somePart,
} from '../../catalyst/expressions/expression.ts';
import { durationsOf, type WindowDurations } from '../../catalyst/functions/datetime/sliding-windows.ts';
import { WINDOW_TYPE } from '../../catalyst/functions/datetime/time-window.ts';
import { Generate } from '../../catalyst/plans/generate.ts';
import { Transform } from '../../catalyst/plans/javascript.ts';
import type { LogicalPlan } from '../../catalyst/plans/logical-plan.ts';
import { Aggregate, Join, keepsUnmatchedLeft, keepsUnmatchedRight, Project, Scan } from '../../catalyst/plans/nodes.ts';
import type { Table } from '../../core/connector/table.ts';
import { defineError } from '../../core/errors.ts';
import { sameType } from '../../core/types.ts';

export const cannotStream = defineError(
  'UNSUPPORTED_STREAMING_OPERATION',
  (p: { reason: string }) => `The query cannot run over a stream: ${p.reason}.`,
);

export interface Windowing extends WindowDurations {
  /** The stream's column of event times. */
  readonly time: string;
}

export const isWindow = ({ type }: Attribute): boolean => sameType(type, WINDOW_TYPE);

const ROW_BY_ROW = new Set(['Result', 'Project', 'Filter', 'Generate', 'Hint', 'Barrier', 'Repartition']);

const REASONS: Readonly<Record<string, string>> = {
  Sort: 'ORDER BY needs all the rows, and a stream has no end',
  Limit: 'LIMIT and OFFSET would apply to each micro-batch. Use the `take` operator of rxjs',
  Window: 'a function with OVER needs rows of other micro-batches',
  Union: 'the other side of a set operation would be repeated for each micro-batch',
  Expand: 'grouping sets total over all windows',
  Transform: 'mapPartitions needs all the rows',
};

/** The nodes from `plan` down to each scan of `stream`. */
function pathsTo(stream: Table, plan: LogicalPlan): LogicalPlan[][] {
  if (plan instanceof Scan) return plan.args.table === stream ? [[plan]] : [];
  const readsStream = (part: Expression): boolean => part.kind === 'subquery' && pathsTo(stream, part.plan).length > 0;
  if (plan.expressions.some((expression) => somePart(expression, readsStream)))
    throw cannotStream({ reason: 'a subquery would see only one micro-batch of it' });
  return plan.children.flatMap((child) => pathsTo(stream, child)).map((path) => [plan, ...path]);
}

function checkJoin({ args: { type }, left }: Join, streamed: LogicalPlan): void {
  const needsAllEvents = streamed === left ? keepsUnmatchedRight(type) : type === 'semi' || keepsUnmatchedLeft(type);
  if (needsAllEvents)
    throw cannotStream({ reason: `this ${type} join needs all events to tell which rows of the static table to give` });
}

function windowingOf({ args: { keys } }: Aggregate, below: readonly LogicalPlan[]): Windowing {
  const definitions = below.flatMap((node): readonly Definition[] => {
    if (node instanceof Generate)
      return node.args.columns.map((column) => ({ column, expression: node.args.collection }));
    return node instanceof Project ? node.args.definitions : [];
  });
  const origin = (expression: Expression): Expression => {
    const found = definitions.find(({ column }) => expression.kind === 'column' && column.id === expression.id);
    return found ? origin(found.expression) : expression;
  };
  const [key, ...others] = keys.filter(isWindow).map(origin);
  if (others.length > 0) throw cannotStream({ reason: 'it groups by more than one window' });
  if (key && (isCall(key, 'window') || isCall(key, 'sliding_windows'))) {
    const [time, ...durations] = key.args.map(origin);
    const column = below.at(-1)?.output.find(({ id }) => time.kind === 'column' && id === time.id);
    if (column) return { time: column.name, ...durationsOf(durations.map((text) => (text as Literal).value)) };
  }
  throw cannotStream({
    reason:
      "an aggregate or DISTINCT would never finish unless it groups by `window(time, '10 seconds')`, where `time` is a TIMESTAMP column of the stream",
  });
}

/** Checks that `plan` can stream, and gives its windows if it aggregates. */
export function planStream(plan: LogicalPlan, stream: Table): Windowing | undefined {
  const paths = pathsTo(stream, plan);
  if (paths.length !== 1) throw cannotStream({ reason: `it must read the stream once, not ${paths.length} times` });
  const [path] = paths;
  let windowing: Windowing | undefined;
  for (const [i, node] of path.slice(0, -1).entries()) {
    if (node instanceof Join) checkJoin(node, path[i + 1]);
    else if (node instanceof Aggregate) {
      if (windowing) throw cannotStream({ reason: 'it has one aggregate over another' });
      windowing = windowingOf(node, path.slice(i + 1));
    } else if (!ROW_BY_ROW.has(node.kind) && !(node instanceof Transform && node.args.isRowWise))
      throw cannotStream({ reason: REASONS[node.kind] ?? `${node.kind} needs all the rows` });
  }
  return windowing;
}
