import { windowStart } from '../../catalyst/functions/datetime/time-window.ts';
import { getOrCreate } from '../../core/collections.ts';
import type { Batch } from '../../core/columns/batch.ts';

export interface OpenWindow {
  readonly start: bigint;
  /** The events that `states` does not yet count. */
  readonly events: object[];
  states: readonly Batch[];
}

/** The windows that the watermark has not passed. Lateness depends on the order of events, and not on their batching. */
export class OpenWindows {
  private readonly windows = new Map<bigint, OpenWindow>();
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
    getOrCreate(this.windows, start, () => ({ start, events: [], states: [] })).events.push(event);
    return true;
  }

  /** The windows that have new events or have closed, earliest first. The closed ones are forgotten. */
  takeChanges(hasEnded: boolean): { window: OpenWindow; isFinal: boolean }[] {
    const changes = [...this.windows.values()]
      .map((window) => ({ window, isFinal: hasEnded || this.isClosed(window.start) }))
      .filter(({ window, isFinal }) => isFinal || window.events.length > 0);
    for (const { window, isFinal } of changes) if (isFinal) this.windows.delete(window.start);
    return changes.sort((a, b) => Number(a.window.start - b.window.start));
  }

  private isClosed(start: bigint): boolean {
    return this.latest !== undefined && start + this.duration <= this.latest - this.delay;
  }
}
