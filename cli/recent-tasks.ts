import { type Markup, markup } from '../dataframe/explain/markup.ts';
import { type Bar, timeline } from '../dataframe/explain/timeline.ts';
import type { PoolStatus } from '../runtime/cluster/status.ts';

export const SAMPLE_INTERVAL = 500;
const PERIOD = 60_000;

/** The tasks that a pool's status showed as running in the last minute. */
export class RecentTasks {
  private readonly bars = new Map<string, Bar>();

  add({ drivers }: PoolStatus, now: number): void {
    for (const [key, { end }] of this.bars) if (end < now - PERIOD) this.bars.delete(key);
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
    const lanesInUse = new Set(running.map(({ description }) => this.bars.get(description)?.lane));
    for (const { worker, ...task } of running) {
      let slot = 1;
      while (lanesInUse.has(`${worker} #${slot}`)) slot++;
      const bar = this.bars.get(task.description) ?? {
        ...task,
        lane: `${worker} #${slot}`,
        start: now - SAMPLE_INTERVAL,
      };
      lanesInUse.add(bar.lane);
      this.bars.set(task.description, { ...bar, end: now });
    }
  }

  draw(now: number): Markup {
    if (this.bars.size === 0) return markup`<p>No task was seen.</p>`;
    const from = now - PERIOD;
    const bars = [...this.bars.values()].map((bar) => ({
      ...bar,
      start: Math.max(bar.start - from, 0),
      end: bar.end - from,
    }));
    return timeline(bars, PERIOD, (time) => `${(time - PERIOD) / 1000} s`);
  }
}
