import { evaluateConstant } from '../../codegen/constant.ts';
import { widthOf } from '../../cost/cost-model.ts';
import { conjunctsOf } from '../../expressions/predicates.ts';
import { Barrier } from '../../plans/barrier.ts';
import { Generate } from '../../plans/generate.ts';
import { Expand, Filter, Project, Union, Values } from '../../plans/nodes.ts';
import { ANY, SCATTERED, SINGLE } from '../distribution.ts';
import { UNORDERED } from '../ordering.ts';
import type { PhysicalOp } from '../physical-plan.ts';
import { type Strategy, shapeOf } from '../search.ts';

export const planValues: Strategy = (node, _, group, search) => {
  if (!(node instanceof Values)) return [];
  const work = search.costs.scan({ rows: group.rows, width: widthOf(node.output) });
  const rows = node.args.rows.map((row) => row.map((cell) => evaluateConstant(cell, search.query.timeZone)));
  return [
    search.add(
      { op: { kind: 'Values', columns: node.args.columns, rows }, children: [], distribution: SINGLE, work },
      shapeOf(group),
    ),
  ];
};

/** Operators that see one row at a time keep whatever distribution their input has. */
export const planRowByRow: Strategy = (node, [input], group, search) => {
  let op: PhysicalOp;
  if (node instanceof Filter)
    op = { kind: 'Filter', conditions: conjunctsOf(node.args.condition), runtimeFilters: [], bucketFilters: [] };
  else if (node instanceof Project) op = { kind: 'Project', ...node.args };
  else if (node instanceof Barrier) op = { kind: 'Project', definitions: [] };
  else if (node instanceof Generate) op = { kind: 'Generate', ...node.args };
  else if (node instanceof Expand) op = { kind: 'Expand', ...node.args };
  else return [];
  return search.candidates(input).map((child) => {
    // A scan that can skip rows gives fewer than its table has.
    const work = search.costs.stream(Math.max(child.op.kind === 'Scan' ? child.estimatedRows : input.rows, group.rows));
    const ordering = op.kind === 'Expand' ? UNORDERED : child.ordering;
    return search.add({ op, children: [child], ordering, work }, shapeOf(group));
  });
};

export const planUnion: Strategy = (node, inputs, group, search) => {
  if (!(node instanceof Union)) return [];
  const children = inputs.map((input) => search.best(input, ANY));
  return [search.add({ op: { kind: 'Union', ...node.args }, children, distribution: SCATTERED }, shapeOf(group))];
};
