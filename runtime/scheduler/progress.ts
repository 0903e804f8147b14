import { partitionCount, type Task } from './task.ts';

export interface Progress {
  /** From 0 to 1. It never falls, and each stage counts the same. */
  readonly fraction: number;
  readonly finishedStages: number;
  /** This may change when the query is planned again. */
  readonly stages: number;
}

const REPORT_INTERVAL = 100;

/** Reports as each stage starts, ten times a second while it runs, and at the end. */
export class ProgressReporter {
  private fraction = 0;
  private started = 0;
  private failure: { readonly error: unknown } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly onProgress: (progress: Progress) => void,
    private readonly cancel: () => void,
  ) {}

  startStage(task: Task, stagesAfter: number): void {
    this.stop();
    const finishedStages = this.started++;
    const stages = this.started + stagesAfter;
    const partitions = Math.max(partitionCount(task.stage.root, task), 1);
    const report = (): void => {
      const done = Math.min(Atomics.load(task.nextPartition, 0), partitions) - 1;
      this.fraction = Math.max(this.fraction, (finishedStages + done / partitions) / stages, finishedStages / stages);
      this.onProgress({ fraction: this.fraction, finishedStages, stages });
    };
    report();
    this.timer = setInterval(() => {
      try {
        report();
      } catch (error) {
        this.failure ??= { error };
        this.cancel();
      }
    }, REPORT_INTERVAL).unref();
  }

  /** What `onProgress` throws fails the query, and not the process. */
  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  finish(): void {
    this.throwIfFailed();
    this.stop();
    this.onProgress({ fraction: 1, finishedStages: this.started, stages: this.started });
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
