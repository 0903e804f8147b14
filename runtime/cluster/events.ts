/** Stages are numbered from 1 within their query, as in a profile, and tasks from 0 within their stage. */
export interface TaskName {
  readonly query: string;
  readonly stage: number;
  readonly task: number;
}

/** How near a worker is to a task's data. */
export type Locality = 'node' | 'rack' | 'any';

export type AttemptCause = 'first' | 'retry' | 'speculation' | 'recomputation';

type OnWorker = { readonly worker: string };
type InStage = Omit<TaskName, 'task'>;

export type PoolNews =
  | ({ readonly kind: 'workerJoined' } & OnWorker)
  | ({ readonly kind: 'workerLost' | 'workerSetAside'; readonly reason: string } & OnWorker)
  | ({ readonly kind: 'stageOnWorkers'; readonly tasks: number } & InStage)
  | ({ readonly kind: 'stageOnDriver'; readonly reason: string } & InStage)
  | ({ readonly kind: 'stageRolledBack' } & InStage)
  | ({ readonly kind: 'taskStarted'; readonly cause: AttemptCause; readonly locality: Locality } & TaskName & OnWorker)
  | ({ readonly kind: 'taskFinished'; readonly duration: number } & TaskName & OnWorker)
  | ({ readonly kind: 'taskFailed'; readonly code: string; readonly reason: string } & TaskName & OnWorker)
  | ({ readonly kind: 'outputLost' } & TaskName & OnWorker);

/** What a driver sees happen on its pool. `time` is in milliseconds since 1970. */
export type PoolEvent = PoolNews & { readonly time: number };

export type Emit = (news: PoolNews) => void;
