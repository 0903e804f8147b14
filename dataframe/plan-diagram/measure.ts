/** Runs every plan of a diagram at some of its points, to see what the planner's choices cost. */
import { type Expression, transformUp } from '../../catalyst/expressions/expression.ts';
import type { PhysicalOp, PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import { range } from '../../core/collections.ts';
import type { SourceFilter } from '../../core/connector/table.ts';
import { unsupported } from '../../core/errors.ts';
import type { Cutoff, Subject } from './axes.ts';
import type { Cell, Point, Region } from './grid.ts';

export interface Measurement {
  readonly point: Point;
  /** The position of the plan that the planner chose here. */
  readonly chosen: number;
  /** The milliseconds of each plan. */
  readonly times: readonly number[];
  /** The chosen plan's time over the fastest's. */
  readonly slowdown: number;
}

const POINTS_PER_AXIS = 5;

/** Plans take turns, and each keeps its best time. */
const ROUNDS = 5;

/** `plan`, made for step `from` of an axis, with the condition of step `to`. It is not revised as it runs. */
function moved(plan: PhysicalPlan, { table, position, limits }: Cutoff, from: number, to: number): PhysicalPlan {
  const [old, limit] = [limits[from], limits[to]];
  const inCondition = (condition: Expression): Expression =>
    transformUp(condition, (part) => (part === old ? limit : part));
  const inSource = (filter: SourceFilter): SourceFilter =>
    filter.kind === 'compare' && filter.column === position && filter.op === '<=' && filter.value === old.value
      ? { ...filter, value: limit.value }
      : filter;
  function inOperator(op: PhysicalOp): PhysicalOp {
    if (op.kind === 'Filter') return { ...op, conditions: op.conditions.map(inCondition) };
    return op.kind === 'Scan' && op.table === table ? { ...op, filters: op.filters.map(inSource) } : op;
  }
  const visit = ({ op, children, output, estimatedRows }: PhysicalPlan): PhysicalPlan => ({
    op: inOperator(op),
    children: children.map(visit),
    output,
    estimatedRows,
  });
  return visit(plan);
}

const distance = ({ point }: Cell, [x, y]: Point): number => Math.hypot(point[0] - x, point[1] - y);

async function measureAt(
  { engine, query, signal }: Subject,
  cutoffs: readonly Cutoff[],
  regions: readonly Region[],
  point: Point,
): Promise<Measurement> {
  const nearest = regions.map(({ cells }) => cells.reduce((a, b) => (distance(b, point) < distance(a, point) ? b : a)));
  const plans = nearest.map((cell) =>
    cutoffs.reduce((plan, cutoff, axis) => moved(plan, cutoff, cell.point[axis], point[axis]), cell.physical),
  );
  const times = plans.map(() => Number.POSITIVE_INFINITY);
  const rowCounts = new Set<number>();
  for (const _round of range(ROUNDS)) {
    for (const [i, physical] of plans.entries()) {
      const start = performance.now();
      rowCounts.add(await engine.drain({ ...query, physical }, { signal }));
      times[i] = Math.min(times[i], performance.now() - start);
    }
  }
  if (rowCounts.size > 1) throw unsupported({ feature: 'Measuring plans that give different numbers of rows' });
  const chosen = nearest.findIndex((cell) => distance(cell, point) === 0);
  return { point, chosen, times, slowdown: times[chosen] / Math.min(...times) };
}

/** The points are spread evenly, from corner to corner. */
export async function measure(
  subject: Subject,
  cutoffs: readonly Cutoff[],
  regions: readonly Region[],
): Promise<Measurement[]> {
  const count = Math.min(POINTS_PER_AXIS, subject.steps);
  const steps = range(count).map((i) => Math.round((i * (subject.steps - 1)) / (count - 1)));
  const measurements: Measurement[] = [];
  for (const x of steps) for (const y of steps) measurements.push(await measureAt(subject, cutoffs, regions, [x, y]));
  return measurements;
}
