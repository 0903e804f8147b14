import { type Markup, markup } from '../dataframe/explain/markup.ts';
import { type Bar, timeline } from '../dataframe/explain/timeline.ts';
import type { PoolStatus } from '../runtime/cluster/status.ts';

export const SAMPLE_INTERVAL = 500;
const PERIOD = 60_000;

/** The tasks that a pool's status showed as running in the last minute. */
export class RecentTasks {
  private ended: Bar[] = [];
  /** By their descriptions. */
  private open = new Map<string, Bar>();

  add({ drivers }: PoolStatus, now: number): void {
    const running = drivers
      .flatMap(({ queries }) => queries)
      .flatMap(({ id, runningTasks }) =>
        runningTasks.map(({ stage, task, worker, cause }) => ({
          worker,
          stage,
          isRepeat: cause !== 'first',
          description: `query ${id}, stage ${stage}, task ${task}, on ${worker}: ${cause}`,
        })),
      );
    const before = this.open;
    const lanesInUse = new Set(running.map(({ description }) => before.get(description)?.lane));
    this.open = new Map();
    for (const { worker, ...task } of running) {
      let slot = 1;
      while (lanesInUse.has(`${worker} #${slot}`)) slot++;
      const bar = before.get(task.description) ?? { ...task, lane: `${worker} #${slot}`, start: now - SAMPLE_INTERVAL };
      lanesInUse.add(bar.lane);
      before.delete(task.description);
      this.open.set(task.description, { ...bar, end: now });
    }
    this.ended = [...this.ended, ...before.values()].filter(({ end }) => end > now - PERIOD);
  }

  draw(now: number): Markup {
    if (this.ended.length + this.open.size === 0) return markup`<p>No task was seen.</p>`;
    const from = now - PERIOD;
    const bars = [...this.ended, ...this.open.values()].map((bar) => ({
      ...bar,
      start: Math.max(bar.start - from, 0),
      end: bar.end - from,
    }));
    return timeline(bars, PERIOD, (time) => `${(time - PERIOD) / 1000} s`);
  }
}
