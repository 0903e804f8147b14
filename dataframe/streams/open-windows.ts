import type { WindowDurations } from '../../catalyst/functions/datetime/sliding-windows.ts';
import { windowStart } from '../../catalyst/functions/datetime/time-window.ts';
import { getOrCreate } from '../../core/collections.ts';
import type { Batch } from '../../core/columns/batch.ts';

export interface OpenWindow {
  readonly start: bigint;
  readonly end: bigint;
  /** The events that `states` does not yet count. */
  readonly events: object[];
  states: readonly Batch[];
}

/** The windows that the watermark has not passed. Lateness depends on the order of events, and not on their batching. */
export class OpenWindows {
  private readonly windows = new Map<bigint, OpenWindow>();
  private latest: bigint | undefined;

  constructor(
    private readonly durations: WindowDurations,
    private readonly delay: bigint,
  ) {}

  /** Gives `false` for an event that any of its windows has missed, by closing before it came. */
  add(event: object, time: bigint): boolean {
    const { size, slide, start: offset } = this.durations;
    if (this.latest === undefined || time > this.latest) this.latest = time;
    for (let start = windowStart(time - offset, slide) + offset; start + size > time; start -= slide) {
      if (this.isClosed(start + size)) return false;
      getOrCreate(this.windows, start, () => ({ start, end: start + size, events: [], states: [] })).events.push(event);
    }
    return true;
  }

  /** The windows that have new events or have closed, earliest first. The closed ones are forgotten. */
  takeChanges(hasEnded: boolean): { window: OpenWindow; isFinal: boolean }[] {
    const changes = [...this.windows.values()]
      .map((window) => ({ window, isFinal: hasEnded || this.isClosed(window.end) }))
      .filter(({ window, isFinal }) => isFinal || window.events.length > 0);
    for (const { window, isFinal } of changes) if (isFinal) this.windows.delete(window.start);
    return changes.sort((a, b) => Number(a.window.start - b.window.start));
  }

  private isClosed(end: bigint): boolean {
    return this.latest !== undefined && end <= this.latest - this.delay;
  }
}
