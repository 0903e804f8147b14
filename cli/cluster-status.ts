import { Text } from '../core/types.ts';
import { TimeZone } from '../core/values/time-zone.ts';
import { redisUrl } from '../dataframe/options.ts';
import { formatTable } from '../dataframe/results/show.ts';
import { type PoolStatus, poolStatus } from '../runtime/cluster/status.ts';
import type { StatusOptions } from './options.ts';
import { tlsOf } from './tls.ts';

export type Row = Readonly<Record<string, string | number>>;

function section(title: string, rows: readonly Row[]): string {
  if (rows.length === 0) return `${title}: none`;
  const schema = Object.keys(rows[0]).map((name) => ({ name, type: Text, nullable: false }));
  const cells = rows.map((row) => Object.values(row).map(String));
  return `${title}\n${formatTable(schema, cells, TimeZone.of('UTC'), 0)}`;
}

const mebibytes = (bytes: number): number => Math.round(bytes / 2 ** 20);

/** Tables by their titles. */
export function sectionsOf({ workers, drivers, strangers }: PoolStatus): Record<string, Row[]> {
  const queries = drivers.flatMap(({ id, queries }) => queries.map((query) => ({ ...query, driver: id })));
  const workerRows = workers.map((worker) => ({
    worker: worker.id,
    state: worker.isDraining ? 'draining' : 'ready',
    address: worker.address,
    rack: worker.rack ?? '',
    tasks: `${worker.attempts.length} of ${worker.threads}`,
    MiB: `${mebibytes(worker.memoryInUse)} of ${mebibytes(worker.memoryLimit)}`,
    queries: worker.queries,
  }));
  const queryRows = queries.map(({ id, driver, startTime, stage, finishedTasks, runningTasks, waitingTasks }) => ({
    query: id,
    driver,
    started: new Date(startTime).toISOString(),
    stage,
    finished: finishedTasks,
    running: runningTasks.length,
    waiting: waitingTasks,
  }));
  const taskRows = queries.flatMap(({ id, runningTasks }) => runningTasks.map((task) => ({ query: id, ...task })));
  const strangerRows = strangers.map(({ id, protocol }) => ({ process: id, protocol }));
  return {
    Workers: workerRows,
    Queries: queryRows,
    Tasks: taskRows,
    ...(strangers.length > 0 && { 'Of other versions': strangerRows }),
  };
}

export async function printStatus(options: StatusOptions): Promise<void> {
  const status = await poolStatus(redisUrl('--redis', options.redis), tlsOf(options));
  const sections = Object.entries(sectionsOf(status)).map(([title, rows]) => section(title, rows));
  console.log(options.json ? JSON.stringify(status, null, 2) : sections.join('\n\n'));
}
