/** Maps which plan is chosen where, after Reddy and Haritsa, "Analyzing Plan Diagrams of Database Query Optimizers". */
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { invalidArgument } from '../../core/errors.ts';
import type { Engine } from '../engine/engine.ts';
import { axisOf, type Subject } from './axes.ts';
import { planGrid } from './grid.ts';
import { type Measurement, measure } from './measure.ts';
import { drawDiagram } from './svg.ts';

export interface PlanDiagramOptions {
  /** `column` or `table.column` varies the selectivity of `column <= value`, and `rows:table` the size of a table. */
  readonly x: string;
  readonly y: string;
  /** The points along each axis. By default 30. */
  readonly steps?: number | undefined;
  /** Also runs every plan at 25 of the points. */
  readonly measure?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface PlanDiagram {
  readonly svg: string;
  /** What each step of the two axes stands for. */
  readonly labels: readonly (readonly string[])[];
  /** The distinct plans, with the share of the grid that each has, the largest first. */
  readonly plans: readonly { readonly outline: string; readonly share: number }[];
  readonly measurements: readonly Measurement[];
}

const MAX_STEPS = 100;

export async function planDiagram(
  engine: Engine,
  relation: Relation,
  options: PlanDiagramOptions,
): Promise<PlanDiagram> {
  const { x, y, steps = 30, signal } = options;
  if (!Number.isInteger(steps) || steps < 2 || steps > MAX_STEPS) {
    throw invalidArgument({ detail: `\`steps\` must be a whole number from 2 to ${MAX_STEPS}, not ${steps}` });
  }
  if (x === y) throw invalidArgument({ detail: 'The two axes must differ' });
  return engine.attempt(relation, { signal }, async (query) => {
    const subject: Subject = { engine, query, steps, signal };
    const axes = [await axisOf(subject, x), await axisOf(subject, y)];
    const cutoffs = axes.flatMap(({ cutoff }) => cutoff ?? []);
    if (options.measure && cutoffs.length < axes.length) {
      throw invalidArgument({ detail: 'Only selectivities can be measured, since a table has just one real size' });
    }
    const regions = planGrid(subject, axes);
    return {
      svg: drawDiagram(axes, regions),
      labels: axes.map(({ labels }) => labels),
      plans: regions.map(({ outline, cells }) => ({ outline, share: cells.length / steps ** 2 })),
      measurements: options.measure ? await measure(subject, cutoffs, regions) : [],
    };
  });
}
