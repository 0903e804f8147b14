import { getOrCreate } from '../../../core/collections.ts';
import { QuernError } from '../../../core/errors.ts';
import { isTransient, taskLost } from '../errors.ts';
import type { AttemptCause, Emit } from '../events.ts';
import type { Report, TaskBody, TaskResult } from '../protocol.ts';
import { Assignment, Attempt, type Client, type Commit, type Pace, type TaskRequest } from './attempt.ts';
import type { Courier } from './courier.ts';
import type { Member, Membership } from './membership.ts';
import { chooseWorker, hasModules, isFree } from './placement.ts';

export interface DispatchSettings {
  readonly patience: number;
  readonly localityWait: number;
  readonly racks: Readonly<Record<string, string>>;
}

const MAX_FAILURES = 6;
const CHECK_INTERVAL = 1000;
const SURVEY_INTERVAL = 250;

/** An attempt gets a twin once it has taken this many times as long as is usual in its stage, and this much more. */
const STRAGGLER_FACTOR = 1.5;
const STRAGGLER_MARGIN = 20;

/** The same, while no task of the stage has finished. */
const LONE_STRAGGLER_AGE = 2000;

/** A worker is to blame if a twin does in this share of the time what it has still not done. */
const OUTRUN_SHARE = 0.5;

const usualDuration = ({ pace: { durations } }: TaskRequest): number | undefined => durations[durations.length >> 1];

function isStraggler({ age, assignment: { request, attempts } }: Attempt): boolean {
  if (request.hasSideEffects || attempts.size > 1) return false;
  const usual = usualDuration(request);
  return age > (usual === undefined ? LONE_STRAGGLER_AGE : STRAGGLER_FACTOR * usual + STRAGGLER_MARGIN);
}

/**
 * Sees each task through to one commit. A driver has at most as many attempts at a worker as that has threads, so
 * drivers take turns in its queue, and within a driver the query with the fewest attempts goes next.
 */
export class Dispatcher {
  private readonly waiting = new Map<Client, Set<Assignment>>();
  private readonly live = new Map<string, { readonly attempt: Attempt; readonly body: TaskBody }>();
  private isPlacementDue = false;
  private lastSurvey = 0;
  private redisAwaySince: number | undefined;

  constructor(
    private readonly membership: Membership,
    private readonly courier: Courier,
    private readonly settings: DispatchSettings,
    private readonly emit: Emit,
  ) {}

  run(request: TaskRequest): Promise<Commit> {
    return new Promise((resolve, reject) => {
      request.client.signal.throwIfAborted();
      this.enqueue(new Assignment(request, resolve, reject));
    });
  }

  bodyOf(attempt: string): TaskBody | undefined {
    return this.live.get(attempt)?.body;
  }

  waitingTasksOf(client: Client): number {
    return this.waiting.get(client)?.size ?? 0;
  }

  /** The first report on a task decides. One from an attempt that was given up changes nothing. */
  report(client: Client, { attempt: id, outcome }: Report): void {
    const attempt = this.live.get(id)?.attempt;
    if (!attempt || attempt.assignment.request.client !== client) return;
    if ('error' in outcome) this.fail(attempt, QuernError.deserialize(outcome.error));
    else this.commit(attempt, outcome);
    this.placeSoon();
  }

  cancel(client: Client, reason: unknown): void {
    const running = [...client.attempts].map(({ assignment }) => assignment);
    for (const assignment of [...(this.waiting.get(client) ?? []), ...running]) this.giveUp(assignment, reason);
    this.placeSoon();
  }

  /** Does what the passing of time calls for. */
  tick(): void {
    const now = performance.now();
    this.redisAwaySince = this.membership.isRedisAway ? (this.redisAwaySince ?? now) : undefined;
    const isHopeless = now - (this.redisAwaySince ?? now) > this.settings.patience;
    for (const { attempt } of this.live.values()) {
      if (isHopeless) this.giveUp(attempt.assignment, this.membership.complaint);
      else if (!attempt.member.isAlive) this.lose(attempt, 'the worker is gone');
      else if (now - attempt.lastChecked > CHECK_INTERVAL) this.check(attempt);
    }
    if (now - this.lastSurvey > SURVEY_INTERVAL) this.failStranded(now);
    this.place();
  }

  private failStranded(now: number): void {
    const { isRedisAway, available } = this.membership;
    this.lastSurvey = now;
    for (const assignment of [...this.waiting.values()].flatMap((assignments) => [...assignments])) {
      const isStranded = isRedisAway || !available.some((member) => hasModules(member, assignment.request.modules));
      assignment.strandedSince = isStranded ? (assignment.strandedSince ?? now) : undefined;
      if (now - (assignment.strandedSince ?? now) > this.settings.patience)
        this.giveUp(assignment, this.membership.complaint);
    }
  }

  private enqueue(assignment: Assignment): void {
    getOrCreate(this.waiting, assignment.request.client, () => new Set()).add(assignment);
    this.placeSoon();
  }

  private dequeue(assignment: Assignment): void {
    const { client } = assignment.request;
    const assignments = this.waiting.get(client);
    assignments?.delete(assignment);
    if (assignments?.size === 0) this.waiting.delete(client);
  }

  /** All the tasks of a stage are then placed together. */
  private placeSoon(): void {
    if (this.isPlacementDue) return;
    this.isPlacementDue = true;
    process.nextTick(() => this.place());
  }

  private place(): void {
    this.isPlacementDue = false;
    if (this.membership.isRedisAway) return;
    const { available } = this.membership;
    while (available.some(isFree) && this.startNext(available));
    for (const { attempt } of available.some(isFree) ? [...this.live.values()] : []) {
      if (!this.live.has(attempt.id) || !isStraggler(attempt)) continue;
      const others = available.filter((member) => member !== attempt.member && !member.isSetAside);
      this.tryToStart(attempt.assignment, others, 'speculation');
    }
  }

  private startNext(available: readonly Member[]): boolean {
    for (const [client, assignments] of [...this.waiting].sort(([a], [b]) => a.attempts.size - b.attempts.size)) {
      // If one task with no wishes of its own finds no worker, neither does another of its stage.
      let blocked: Pace | undefined;
      for (const assignment of assignments) {
        const { request, failures } = assignment;
        const isPlain = failures === 0 && !request.whereabouts.worker && request.whereabouts.hosts.length === 0;
        if (isPlain && request.pace === blocked) continue;
        if (!this.tryToStart(assignment, available, failures > 0 ? 'retry' : request.cause)) {
          if (isPlain) blocked = request.pace;
          continue;
        }
        // Among queries with equally many attempts, this one now comes last.
        if (this.waiting.delete(client)) this.waiting.set(client, assignments);
        return true;
      }
    }
    return false;
  }

  private tryToStart(assignment: Assignment, available: readonly Member[], cause: AttemptCause): boolean {
    const { request, avoided, since } = assignment;
    const { client, pace, name, modules, whereabouts } = request;
    const waited = performance.now() - Math.max(since, pace.lastNearStart);
    const steps = Math.floor(waited / Math.max(this.settings.localityWait, Number.EPSILON));
    const choice = chooseWorker(available, { modules, whereabouts, avoided, steps }, this.settings.racks);
    if (!choice) return false;
    const { member, locality, isNearest } = choice;
    const attempt = new Attempt(assignment, member, cause);
    try {
      this.live.set(attempt.id, { attempt, body: request.body() });
    } catch (error) {
      if (cause !== 'speculation') this.giveUp(assignment, error);
      return true;
    }
    this.dequeue(assignment);
    if (isNearest) pace.lastNearStart = attempt.start;
    member.running++;
    assignment.attempts.add(attempt);
    client.attempts.add(attempt);
    client.workers.add(member);
    // If this fails, a check finds that the job is missing.
    this.courier.send(attempt).catch(() => {});
    this.emit({ kind: 'taskStarted', ...name, worker: member.id, cause, locality });
    return true;
  }

  private commit(attempt: Attempt, result: TaskResult): void {
    const { assignment, member, age: duration } = attempt;
    const { pace, name } = assignment.request;
    this.end(attempt);
    // Only now is it known that the fault was not the task's own.
    for (const [other, reason] of assignment.avoided) if (other !== member) other.blame(reason);
    for (const loser of assignment.attempts) {
      if (duration < OUTRUN_SHARE * loser.age) loser.member.blameForSlowness();
      this.abandon(loser);
    }
    pace.durations.splice(pace.durations.findLastIndex((other) => other < duration) + 1, 0, duration);
    this.emit({ kind: 'taskFinished', ...name, worker: member.id, duration });
    assignment.resolve({ attempt, result });
  }

  private fail(attempt: Attempt, error: QuernError, { isToBlame = true } = {}): void {
    const { assignment, member } = attempt;
    this.abandon(attempt);
    this.emit({
      kind: 'taskFailed',
      ...assignment.request.name,
      worker: member.id,
      code: error.code,
      reason: error.reason,
    });
    if (!isTransient(error) || ++assignment.failures >= MAX_FAILURES) {
      this.giveUp(assignment, error);
      return;
    }
    if (isToBlame) assignment.avoided.set(member, error.reason);
    if (assignment.attempts.size === 0) this.enqueue(assignment);
  }

  private lose(attempt: Attempt, reason: string, isToBlame = false): void {
    this.fail(attempt, taskLost({ worker: attempt.member.id, reason }), { isToBlame });
  }

  private async check(attempt: Attempt): Promise<void> {
    attempt.lastChecked = performance.now();
    const hasVanished = await this.courier.hasVanished(attempt).catch(() => false);
    if (!hasVanished || !this.live.has(attempt.id)) return;
    const { problem } = attempt.member.record;
    this.lose(attempt, problem ?? 'Redis no longer has its job', problem !== undefined);
  }

  private giveUp(assignment: Assignment, error: unknown): void {
    this.dequeue(assignment);
    for (const attempt of assignment.attempts) this.abandon(attempt);
    assignment.reject(error);
  }

  private abandon(attempt: Attempt): void {
    this.end(attempt);
    attempt.assignment.request.client.drop(attempt);
    this.courier.recall(attempt).catch(() => {});
  }

  private end(attempt: Attempt): void {
    const { id, member, assignment } = attempt;
    this.live.delete(id);
    member.running--;
    assignment.attempts.delete(attempt);
    assignment.request.client.attempts.delete(attempt);
  }
}
