import { windowStart } from '../../catalyst/functions/datetime/time-window.ts';
import { getOrCreate } from '../../core/collections.ts';

export interface ChangedWindow {
  readonly start: bigint;
  readonly events: readonly object[];
  readonly isFinal: boolean;
}

/** The events of the windows that the watermark has not passed. Lateness depends on their order, and not on batching. */
export class OpenWindows {
  private readonly events = new Map<bigint, object[]>();
  private readonly changed = new Set<bigint>();
  private latest: bigint | undefined;

  constructor(
    private readonly duration: bigint,
    private readonly delay: bigint,
  ) {}

  /** Gives `false` for an event whose window has closed. */
  add(event: object, time: bigint): boolean {
    const start = windowStart(time, this.duration);
    if (this.isClosed(start)) return false;
    if (this.latest === undefined || time > this.latest) this.latest = time;
    getOrCreate(this.events, start, () => []).push(event);
    this.changed.add(start);
    return true;
  }

  /** The windows that have got events or closed since the last call, earliest first. The closed ones are forgotten. */
  takeChanges(hasEnded: boolean): ChangedWindow[] {
    const changes = [...this.events]
      .map(([start, events]) => ({ start, events, isFinal: hasEnded || this.isClosed(start) }))
      .filter(({ start, isFinal }) => isFinal || this.changed.has(start));
    for (const { start, isFinal } of changes) if (isFinal) this.events.delete(start);
    this.changed.clear();
    return changes.sort((a, b) => Number(a.start - b.start));
  }

  private isClosed(start: bigint): boolean {
    return this.latest !== undefined && start + this.duration <= this.latest - this.delay;
  }
}
