import { evaluateConstant } from '../../codegen/constant.ts';
import { widthOf } from '../../cost/cost-model.ts';
import { conjunctsOf } from '../../expressions/predicates.ts';
import { Generate } from '../../plans/generate.ts';
import { Expand, Filter, Project, Scan, Union, Values } from '../../plans/nodes.ts';
import { ANY, SCATTERED, SINGLE } from '../distribution.ts';
import { UNORDERED } from '../ordering.ts';
import type { PhysicalOp } from '../physical-plan.ts';
import { type Strategy, shapeOf } from '../search.ts';

export const planLeaves: Strategy = (node, _, group, search) => {
  if (node.children.length > 0) return [];
  const work = search.costs.scan({ rows: group.rows, width: widthOf(node.output) });
  if (node instanceof Scan) {
    const { row = 0, byte = 0 } = node.args.table.transferCost ?? {};
    const delay = group.rows * (row + byte * widthOf(node.output));
    const op: PhysicalOp = { kind: 'Scan', ...node.args };
    return [search.add({ op, children: [], distribution: SCATTERED, work, delay }, shapeOf(group))];
  }
  if (!(node instanceof Values)) return [];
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
  if (node instanceof Filter) op = { kind: 'Filter', conditions: conjunctsOf(node.args.condition), runtimeFilters: [] };
  else if (node instanceof Project) op = { kind: 'Project', ...node.args };
  else if (node instanceof Generate) op = { kind: 'Generate', ...node.args };
  else if (node instanceof Expand) op = { kind: 'Expand', ...node.args };
  else return [];
  const work = search.costs.stream(Math.max(input.rows, group.rows));
  return search.candidates(input).map((child) => {
    const ordering = op.kind === 'Expand' ? UNORDERED : child.ordering;
    return search.add({ op, children: [child], ordering, work }, shapeOf(group));
  });
};

export const planUnion: Strategy = (node, inputs, group, search) => {
  if (!(node instanceof Union)) return [];
  const children = inputs.map((input) => search.best(input, ANY));
  return [search.add({ op: { kind: 'Union', ...node.args }, children, distribution: SCATTERED }, shapeOf(group))];
};
