import { sumOf } from '../../../core/collections.ts';
import type { QuernError } from '../../../core/errors.ts';
import { noWorker, protocolMismatch } from '../errors.ts';
import type { Emit } from '../events.ts';
import { HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT } from '../heartbeat.ts';
import { PROTOCOL } from '../protocol.ts';
import { type AnyRecord, type Registry, type WorkerRecord, workerRecord } from '../registry.ts';

/** A worker is set aside once this many things have gone wrong with it within the window. */
const MAX_STRIKES = 3;
const STRIKE_WINDOW = 30_000;
const SLOW_SPELL = 1000;
const FIRST_TIME_ASIDE = 10_000;
const MAX_TIME_ASIDE = 300_000;

/** A lost worker that comes back within this time still counts as holding its blocks. */
const FORGET_AFTER = 60_000;

/** A worker, as one driver knows it. */
export class Member {
  isAlive = true;
  /** The attempts of this driver that it has. */
  running = 0;
  /** For how long the driver has looked for a new heartbeat. */
  silence = 0;
  private strikeTimes: number[] = [];
  private timeAside = FIRST_TIME_ASIDE;
  private asideUntil = 0;

  constructor(
    public record: WorkerRecord,
    private readonly emit: Emit,
  ) {}

  get id(): string {
    return this.record.id;
  }

  get isSetAside(): boolean {
    return performance.now() < this.asideUntil;
  }

  get strikes(): number {
    return this.strikeTimes.filter((time) => time > performance.now() - STRIKE_WINDOW).length;
  }

  blame(reason: string): void {
    this.strikeTimes = [...this.strikeTimes.slice(1 - MAX_STRIKES), performance.now()];
    if (this.strikes < MAX_STRIKES || this.isSetAside) return;
    this.asideUntil = performance.now() + this.timeAside;
    this.timeAside = Math.min(2 * this.timeAside, MAX_TIME_ASIDE);
    this.emit({ kind: 'workerSetAside', worker: this.id, reason });
  }

  /** A worker that has just started, or has paused, loses many races at once. That is one strike. */
  blameForSlowness(): void {
    const sinceLast = performance.now() - (this.strikeTimes.at(-1) ?? Number.NEGATIVE_INFINITY);
    if (sinceLast > SLOW_SPELL) this.blame('it is much slower than the others');
  }

  /** Until its next heartbeat. */
  lose(reason: string): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.emit({ kind: 'workerLost', worker: this.id, reason });
  }
}

/**
 * The workers of a pool, from their heartbeats. Silence counts only while the driver is looking, so neither a Redis
 * that is away nor a driver whose event loop is held makes a worker seem dead. No clocks are compared.
 */
export class Membership {
  /** Why the last look at Redis failed. */
  private redisError: QuernError | undefined;
  private readonly members = new Map<string, Member>();
  private strangers: AnyRecord[] = [];
  private lastLook = Number.NEGATIVE_INFINITY;
  private looking: Promise<void> | undefined;

  constructor(
    private readonly registry: Registry,
    private readonly driver: string,
    private readonly emit: Emit,
  ) {}

  get isRedisAway(): boolean {
    return this.redisError !== undefined;
  }

  get isStale(): boolean {
    return performance.now() - this.lastLook > HEARTBEAT_INTERVAL;
  }

  /** Those that take new tasks. */
  get available(): Member[] {
    return [...this.members.values()].filter(({ isAlive, record }) => isAlive && !record.isDraining);
  }

  get threads(): number {
    return sumOf(this.available, ({ record }) => record.threads);
  }

  /** Why no task can be placed. */
  get complaint(): QuernError {
    const [stranger] = this.strangers;
    if (this.redisError) return this.redisError;
    if (!stranger || this.available.length > 0) return noWorker({ url: this.registry.url });
    const { id: worker, protocol: workerProtocol } = stranger;
    return protocolMismatch({ worker, workerProtocol, driver: this.driver, driverProtocol: PROTOCOL });
  }

  refresh(): Promise<void> {
    this.looking ??= this.look().finally(() => {
      this.looking = undefined;
    });
    return this.looking;
  }

  private async look(): Promise<void> {
    try {
      this.update((await this.registry.list('workers')).records);
      this.redisError = undefined;
    } catch (error) {
      this.redisError = error as QuernError;
    }
  }

  private update(records: readonly AnyRecord[]): void {
    const sinceLastLook = performance.now() - this.lastLook;
    this.lastLook = performance.now();
    for (const member of this.members.values()) member.silence += Math.min(sinceLastLook, HEARTBEAT_INTERVAL);
    this.strangers = records.filter(({ protocol }) => protocol !== PROTOCOL);
    for (const record of records) {
      const { data } = workerRecord.safeParse(record);
      if (data?.protocol === PROTOCOL) this.hear(data);
    }
    const listed = new Set(records.map(({ id }) => id));
    const wasIdle = sinceLastLook > HEARTBEAT_TIMEOUT && !this.isRedisAway;
    for (const member of this.members.values()) {
      // Otherwise a missing record may only mean that Redis has restarted.
      if (!listed.has(member.id) && (member.record.isDraining || wasIdle)) member.lose('it left');
      if (member.silence > HEARTBEAT_TIMEOUT) member.lose('its heartbeats stopped');
      if (member.silence > FORGET_AFTER) this.forget(member);
    }
  }

  private hear(record: WorkerRecord): void {
    const known = this.members.get(record.id);
    if (known?.record.beat === record.beat) return;
    if (!known?.isAlive) this.emit({ kind: 'workerJoined', worker: record.id });
    if (known) [known.record, known.silence, known.isAlive] = [record, 0, true];
    else this.members.set(record.id, new Member(record, this.emit));
  }

  private forget({ id }: Member): void {
    this.members.delete(id);
    this.registry.remove('workers', id).catch(() => {});
  }
}
