import type { QueryPlan } from '../../catalyst/planner/physical-plan.ts';
import { getOrCreate, rememberingFor } from '../../core/collections.ts';
import type { Destination } from './stage.ts';
import { cutIntoStages, type PlannedStage, type StagesByExchange } from './stage-graph.ts';

/** A plan that runs again keeps its stages, and with them all that threads have worked out about those. */
const cutsOf = rememberingFor((_: QueryPlan) => new Map<Destination['kind'], ReturnType<typeof cutIntoStages>>());

/** The stages that a query has yet to run. They change when a finished one proves the plan wrong. */
export class Agenda {
  private stages: PlannedStage[] = [];
  private byExchange: StagesByExchange = new Map();
  private readonly measured = new Map<number, number>();

  constructor(
    private plan: QueryPlan,
    private readonly destination: Destination,
  ) {
    this.adopt(plan, new Map());
  }

  get isEmpty(): boolean {
    return this.stages.length === 0;
  }

  get length(): number {
    return this.stages.length;
  }

  next(): PlannedStage | undefined {
    return this.stages.shift();
  }

  /** Whether a stage to come reads the output of `stage`. */
  needs(stage: PlannedStage): boolean {
    return this.stages.some(({ inputs }) => inputs.includes(stage));
  }

  finish(stage: PlannedStage, rows: number): void {
    for (const [id, each] of this.byExchange) if (each === stage) this.measured.set(id, rows);
    const adapted = this.isEmpty ? undefined : this.plan.adapt?.(this.measured);
    if (!adapted) return;
    const finished = new Map([...this.byExchange].filter(([id]) => this.measured.has(id)));
    this.adopt(adapted, finished);
  }

  private adopt(plan: QueryPlan, finished: StagesByExchange): void {
    const cut = getOrCreate(cutsOf(plan), this.destination.kind, () => cutIntoStages(plan, this.destination, finished));
    [this.plan, this.stages, this.byExchange] = [plan, [...cut.stages], cut.byExchange];
  }
}
