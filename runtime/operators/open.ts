import type { TaskContext } from '../executors/task-context.ts';
import type { StageNode, StageOp } from '../scheduler/stage.ts';
import { hashAggregate } from './aggregate/hash-aggregate.ts';
import { filter } from './filter/filter.ts';
import { generate } from './generate.ts';
import { join } from './join/join.ts';
import { mapBatches } from './map-batches.ts';
import type { Operator, Pipeline } from './pipeline.ts';
import { read, values } from './read.ts';
import { sort } from './sort.ts';
import { source } from './source.ts';
import { coalesce, expand, limit, project, union } from './streaming.ts';
import { window } from './window/window.ts';

const OPERATORS: { [Kind in StageOp['kind']]: Operator<Extract<StageOp, { kind: Kind }>> } = {
  Source: source,
  Read: read,
  Values: values,
  Filter: filter,
  Project: project,
  Expand: expand,
  Generate: generate,
  HashAggregate: hashAggregate,
  Window: window,
  Join: join,
  Sort: sort,
  Limit: limit,
  Union: union,
  Coalesce: coalesce,
  MapBatches: mapBatches,
};

export function openPipeline(node: StageNode, context: TaskContext): Pipeline {
  const children = node.children.map((child) => openPipeline(child, context));
  const pipeline = (OPERATORS[node.op.kind] as Operator<StageOp>)(node, children, context);
  return context.meter?.measure(node, pipeline) ?? pipeline;
}
