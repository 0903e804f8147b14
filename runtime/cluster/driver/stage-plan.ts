/** Where a stage runs, and how it is cut into tasks. */

import type { PhysicalPlan, ScanOp } from '../../../catalyst/planner/physical-plan.ts';
import { clamp, range, sumOf } from '../../../core/collections.ts';
import { moduleFunctionsIn, withoutLoadableCode } from '../../executors/module-functions.ts';
import { holdsClosures } from '../../executors/thread-executor.ts';
import { inputRowsOf } from '../../scheduler/partition-sizes.ts';
import { partOf, rowsIn } from '../../scheduler/stage.ts';
import type { PlannedStage } from '../../scheduler/stage-graph.ts';
import { partitionCount, type Source, type Task } from '../../scheduler/task.ts';
import { isBuiltIn, moduleName } from '../modules.ts';
import { footprintOf, type Span } from './footprint.ts';
import type { Member } from './membership.ts';
import { hasModules, type Whereabouts } from './placement.ts';
import { remoteOf } from './stage-reads.ts';

/**
 * A task takes milliseconds to hand out, so each thread gets another only for about this many times `taskRows`. That is
 * then as much as is lost with a task, or waited for when one straggles.
 */
const USUAL_TASK_FACTOR = 400;

/** More tasks than threads even out a stage whose size or speed is unknown. */
const FEWEST_BLIND_ROUNDS = 2;

/** Without the code that workers can load for themselves. */
export const portable = (task: Task): Task =>
  moduleFunctionsIn(task.stage).length > 0 ? withoutLoadableCode(task) : task;

export function modulesOf({ stage, sink }: Task, scans: readonly ScanOp[]): string[] {
  const functions = moduleFunctionsIn(stage).map(({ exported }) => exported.url);
  const urls = [...scans.map(({ table }) => table.module), sink?.writer, ...functions];
  return [...new Set(urls)].filter((url) => typeof url === 'string').map(moduleName);
}

/** A connector or function of the user's may take any time over a row. */
const hasUsersCode = (modules: readonly string[]): boolean => !modules.every(isBuiltIn);

export interface Surroundings {
  readonly workers: readonly Member[];
  readonly isShared: (path: string) => boolean;
  readonly taskRows: number;
}

/** A key may lie across the end of a file, and each file is a partition or two. */
const MAX_LOOK_UP_PARTITIONS = 4;

/** A filter that a table's order or buckets narrow to a few partitions is answered sooner than a worker could be asked. */
const isLookUp = ({ table, filters, onlyBuckets }: ScanOp, { partitions }: Source): boolean =>
  (onlyBuckets !== undefined || (table.ordering !== undefined && filters.length > 0)) &&
  partitions.length <= MAX_LOOK_UP_PARTITIONS &&
  !partitions.some(remoteOf);

/** Tables of known size that the driver can read as well, on their way to every worker. */
const readsDimensions = ({ stage, sources }: Task, scans: readonly ScanOp[]): boolean =>
  stage.destination.kind === 'broadcast' &&
  scans.every(({ table }, i) => table.statistics !== undefined && !sources[i].partitions.some(remoteOf));

/** The driver reads this many times `taskRows` of them sooner than workers could be asked to and fetch from each other. */
const DIMENSION_FACTOR = 25;

const mostRowsIn = ({ op, children, estimatedRows }: PhysicalPlan): number =>
  op.kind === 'Exchange' ? 0 : Math.max(estimatedRows, ...children.map(mostRowsIn));

/** Why a stage runs on the driver, if it does. */
export function reasonToStay(
  task: Task,
  { scans, plan }: PlannedStage,
  { workers, isShared, taskRows }: Surroundings,
): string | undefined {
  if (holdsClosures(portable(task), scans)) return 'it uses JavaScript or data that only the driver has';
  for (const { name, localPaths } of [...scans.map(({ table }) => table), ...(task.sink ? [task.sink] : [])]) {
    if (!localPaths) return `${name ?? 'a table'} is the driver's`;
    const path = localPaths.find((each) => !isShared(each));
    if (path !== undefined) return `'${path}' is not under \`sharedPaths\``;
  }
  const modules = modulesOf(task, scans);
  if (workers.length > 0 && !workers.some((worker) => hasModules(worker, modules)))
    return `no worker has loaded all of ${modules.join(', ')}`;
  const isQuick = !hasUsersCode(modules) && mostRowsIn(plan) <= DIMENSION_FACTOR * taskRows;
  const isSmall =
    inputRowsOf(task, []) < taskRows &&
    (scans.every((scan, i) => isLookUp(scan, task.sources[i])) ||
      (readsDimensions(task, scans) && inputRowsOf(task, scans) <= taskRows * (isQuick ? DIMENSION_FACTOR : 1)));
  return isSmall ? 'it is too small to be worth sending' : undefined;
}

/** Fewer than the tables have, where their order or buckets let a filter skip some. */
const scannedRowsOf = ({ op, children, estimatedRows }: PhysicalPlan): number =>
  op.kind === 'Scan' ? estimatedRows : op.kind === 'Exchange' ? 0 : sumOf(children, scannedRowsOf);

function taskCountOf(
  task: Task,
  { scans, plan }: PlannedStage,
  partitions: number,
  { workers, taskRows }: Surroundings,
): number {
  const threads = Math.max(
    sumOf(workers, ({ record }) => record.threads),
    1,
  );
  const broadcastRows = sumOf([...footprintOf(task, [0, partitions]).wholes], (input) => rowsIn(task.inputs[input]));
  const isOfUnknownSize = scans.some(({ table }) => !table.statistics);
  const rows = inputRowsOf(task, scans) - broadcastRows;
  const readRows = inputRowsOf(task, []) + scannedRowsOf(plan) - broadcastRows;
  const rounds = Math.round(readRows / (USUAL_TASK_FACTOR * taskRows * threads));
  const most =
    threads * Math.max(rounds, isOfUnknownSize || hasUsersCode(modulesOf(task, scans)) ? FEWEST_BLIND_ROUNDS : 1);
  return clamp(isOfUnknownSize ? most : Math.floor(rows / taskRows), 1, Math.max(Math.min(most, partitions), 1));
}

const isSamePlace = (a: Whereabouts, b: Whereabouts): boolean =>
  a.worker === b.worker && a.hosts.join() === b.hosts.join();

/** Runs of partitions. The data of each run is in one place, and there is always at least one. */
export function cutIntoTasks(
  task: Task,
  planned: PlannedStage,
  surroundings: Surroundings,
  whereaboutsOf: (partitions: Span) => Whereabouts,
): Span[] {
  const partitions = partitionCount(task.stage.root, task);
  if (partitions === 0) return [[0, 0]];
  const share = partitions / taskCountOf(task, planned, partitions, surroundings);
  const places = range(partitions).map((partition) => whereaboutsOf([partition, partition + 1]));
  const starts = range(partitions).filter((i) => i === 0 || !isSamePlace(places[i - 1], places[i]));
  return starts.flatMap((start, i) => {
    const run: Span = [start, starts[i + 1] ?? partitions];
    const count = Math.max(Math.round((run[1] - start) / share), 1);
    return range(count).map((index) => partOf(run, index, count));
  });
}
