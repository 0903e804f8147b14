import { widthOf } from '../../catalyst/cost/cost-model.ts';
import { describeOperator } from '../../catalyst/planner/explain.ts';
import type { JoinChoices } from '../../catalyst/planner/join-choices.ts';
import type { PhysicalPlan, ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { describeSourceFilter } from '../../catalyst/plans/describe.ts';
import { columnNamer } from '../../catalyst/trees/print-tree.ts';
import { getOrCreate, sumOf } from '../../core/collections.ts';
import type { StageNode } from '../scheduler/stage.ts';
import type { PlannedStage } from '../scheduler/stage-graph.ts';
import type { OperatorProfile, QueryProfile, SourceProfile, TaskProfile } from './query-profile.ts';
import {
  clock,
  type Logbook,
  newLogbook,
  type Reading,
  readLogbook,
  readPage,
  type TaskReadings,
} from './task-meter.ts';

type TaskOrigin = Pick<TaskProfile, 'worker' | 'retries'>;

/** A stage that ran, with what its tasks measured. */
interface StageRun {
  readonly number: number;
  readonly planned: PlannedStage;
  readonly tasks: readonly (TaskReadings & TaskOrigin)[];
}

const total = ({ tasks }: StageRun, node: StageNode, measure: keyof Reading): number =>
  sumOf(tasks, ({ operators }) => operators.get(node)?.[measure] ?? 0);

function savedBy(scan: ScanOp, rows: number, bytes: number): SourceProfile['saved'] {
  const { table, groups, filters, replaces = [groups?.table ?? table] } = scan;
  const tookWork = table.statement || groups || filters.length > 0;
  if (!tookWork || replaces.some(({ statistics }) => !statistics)) return undefined;
  const wholes = replaces.map(({ statistics, schema }) => ({
    rows: statistics?.rowCount ?? 0,
    width: widthOf(schema),
  }));
  return {
    rows: Math.max(sumOf(wholes, (whole) => whole.rows) - rows, 0),
    bytes: Math.max(sumOf(wholes, (whole) => whole.rows * whole.width) - bytes, 0),
  };
}

const sourceProfile = (scan: ScanOp, rows: number, bytes: number): SourceProfile => ({
  name: scan.table.name ?? 'table',
  columns: scan.columns.map(({ name }) => name),
  filters: scan.filters.map((filter) => describeSourceFilter(filter, scan.table.schema)),
  limit: scan.limit,
  bytes,
  saved: savedBy(scan, rows, bytes),
});

/** Joins the stages up again, from the last, into the tree of operators that ran. */
function operatorTree(runs: readonly StageRun[], joins: JoinChoices): OperatorProfile {
  const nameOf = columnNamer();
  const unlisted = new Set(runs);
  const rootOf = (run: StageRun): OperatorProfile => visit(run, run.planned.stage.root, run.planned.plan);

  function visit(run: StageRun, node: StageNode, plan: PhysicalPlan): OperatorProfile {
    const { op } = node;
    const own = {
      description: describeOperator(plan, nameOf),
      stage: run.number,
      estimatedRows: Math.round(plan.estimatedRows),
      rows: total(run, node, 'rows'),
      time: total(run, node, 'time'),
    };
    const input = op.kind === 'Read' && runs.find(({ planned }) => planned === run.planned.inputs[op.input]);
    if (input) {
      const isReused = !unlisted.delete(input);
      return {
        ...own,
        stage: input.number,
        estimatedRows: Math.round(input.planned.plan.estimatedRows),
        // Every thread reads all of a broadcast, so its rows are counted where they are written.
        rows: total(input, input.planned.stage.root, 'rows'),
        time: own.time + (isReused ? 0 : sumOf(input.tasks, (task) => task.outputTime)),
        isReused,
        children: isReused ? [] : [rootOf(input)],
      };
    }
    return {
      ...own,
      ...(plan.op.kind === 'Scan' && { source: sourceProfile(plan.op, own.rows, total(run, node, 'bytes')) }),
      ...(plan.op.kind === 'Join' && { join: joins.behind(plan) }),
      children: node.children.map((child, i) => visit(run, child, plan.children[i])),
    };
  }

  return rootOf(runs[runs.length - 1]);
}

/** Gathers what the tasks of one query measure, on whichever thread they run. */
export class Profiler {
  private readonly start = clock();
  private readonly logbooks = new Map<PlannedStage, Logbook>();
  private readonly remote = new Map<PlannedStage, Map<number, TaskReadings & TaskOrigin>>();

  constructor(private readonly threads: number) {}

  /** For the tasks of a stage that is about to run. */
  logbookFor(planned: PlannedStage): Logbook {
    const logbook = newLogbook(planned.stage, this.threads);
    this.logbooks.set(planned, logbook);
    return logbook;
  }

  /** For a task that has just ended on a worker, whose clock may differ. It replaces an earlier run of that task. */
  record(planned: PlannedStage, task: number, page: Float64Array, origin: TaskOrigin): void {
    const [readings, end] = [readPage(page, planned.stage), clock()];
    const start = end - (readings.end - readings.start);
    getOrCreate(this.remote, planned, () => new Map()).set(task, { ...readings, start, end, ...origin });
  }

  finish(planningTime: number, joins: JoinChoices): QueryProfile {
    const executionTime = clock() - this.start;
    const runs = [...this.logbooks].map(
      ([planned, logbook], i): StageRun => ({
        number: i + 1,
        planned,
        tasks: [...readLogbook(logbook, planned.stage), ...(this.remote.get(planned)?.values() ?? [])],
      }),
    );
    const tasks = runs.flatMap(({ number, planned, tasks }) =>
      tasks.map(({ thread, worker, retries, start, end, spilledBytes, operators }) => ({
        stage: number,
        thread,
        ...(worker !== undefined && { worker, retries }),
        start: start - this.start,
        end: end - this.start,
        rows: operators.get(planned.stage.root)?.rows ?? 0,
        spilledBytes,
      })),
    );
    return { planningTime, executionTime, root: operatorTree(runs, joins), tasks };
  }
}
