import { randomUUID } from 'node:crypto';
import type { AttemptCause, TaskName } from '../events.ts';
import type { TaskBody, TaskResult } from '../protocol.ts';
import type { Member } from './membership.ts';
import type { Whereabouts } from './placement.ts';

/** What the dispatcher needs of a query. */
export interface Client {
  readonly token: string;
  /** Those that have been given a task of it, and so may hold something. */
  readonly workers: Set<Member>;
  readonly attempts: Set<Attempt>;
  readonly signal: AbortSignal;
  /** Has a worker stop an attempt, and free what it made. */
  drop(attempt: Attempt): void;
}

/** What the tasks of one stage learn from each other. */
export interface Pace {
  /** Of the attempts that have won, in ascending order. */
  readonly durations: number[];
  lastNearStart: number;
}

export interface TaskRequest {
  readonly client: Client;
  readonly name: TaskName;
  readonly cause: AttemptCause;
  readonly pace: Pace;
  readonly modules: readonly string[];
  readonly whereabouts: Whereabouts;
  /** Such a task gets no twin. */
  readonly hasSideEffects: boolean;
  /** Is called as each attempt starts, since inputs move when they are made again. It throws if one is missing. */
  body(): TaskBody;
}

export interface Commit {
  readonly attempt: Attempt;
  readonly result: TaskResult;
}

/** A task that has yet to commit. */
export class Assignment {
  readonly attempts = new Set<Attempt>();
  /** The workers on which it has failed, and why. */
  readonly avoided = new Map<Member, string>();
  readonly since = performance.now();
  failures = 0;
  /** When it was first seen that no worker can have it. */
  strandedSince: number | undefined;

  constructor(
    readonly request: TaskRequest,
    readonly resolve: (commit: Commit) => void,
    readonly reject: (error: unknown) => void,
  ) {}
}

/** One try at a task on one worker. Only while the dispatcher knows its id can it commit. */
export class Attempt {
  readonly id = randomUUID();
  readonly start = performance.now();
  /** When Redis was last asked whether it still has the job. */
  lastChecked = this.start;

  constructor(
    readonly assignment: Assignment,
    readonly member: Member,
    readonly cause: AttemptCause,
  ) {}

  get age(): number {
    return performance.now() - this.start;
  }
}
