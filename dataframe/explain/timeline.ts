import { range } from '../../core/collections.ts';
import type { QueryProfile, TaskProfile } from '../../runtime/profile/query-profile.ts';
import { formatBytes, formatCount, formatTime } from './figures.ts';
import { colourOf, type Markup, markup } from './markup.ts';

const [TRACK_WIDTH, LANE_HEIGHT, BAR_HEIGHT, CHARACTER_WIDTH] = [900, 28, 24, 7.5];
const TICKS = 4;

/** A narrower bar has no room for its stage's number. */
const MIN_LABELLED_WIDTH = 20;

export interface Bar {
  readonly lane: string;
  readonly stage: number;
  readonly start: number;
  readonly end: number;
  readonly description: string;
  readonly isRepeat: boolean;
  readonly hasSpilled?: boolean;
}

function legend(bars: readonly Bar[]): Markup {
  return markup`<p>Each colour and number is a stage.
${bars.some(({ isRepeat }) => isRepeat) ? 'A red outline marks a task that was run again.' : ''}
${bars.some(({ hasSpilled }) => hasSpilled) ? 'A black foot marks a task that spilled to disk.' : ''}</p>`;
}

/** Bars from time 0 to `duration`, in lanes, each in the colour of its stage. */
export function timeline(bars: readonly Bar[], duration: number, tickLabel: (time: number) => string): Markup {
  const lanes = [...new Set(bars.map(({ lane }) => lane))].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const labelWidth = 24 + CHARACTER_WIDTH * Math.max(0, ...lanes.map(({ length }) => length));
  const xOf = (time: number): number => labelWidth + (TRACK_WIDTH * time) / duration;
  const bottom = LANE_HEIGHT * lanes.length;

  const labels = lanes.map((lane, i) => markup`<text class="lane" y="${LANE_HEIGHT * i + 16}">${lane}</text>`);
  const shapes = bars.map(({ lane, stage, start, end, description, isRepeat, hasSpilled }) => {
    const width = Math.max(xOf(end) - xOf(start), 1);
    return markup`<g transform="translate(${xOf(start)} ${LANE_HEIGHT * lanes.indexOf(lane) + 1})">
<title>${description}</title>
<rect class="${isRepeat ? 'repeat' : 'task'}" width="${width}" height="${BAR_HEIGHT}" fill="${colourOf(stage)}"/>
${hasSpilled ? markup`<rect class="spill" y="${BAR_HEIGHT - 4}" width="${width}" height="4"/>` : []}
<text x="4" y="15">${width < MIN_LABELLED_WIDTH ? '' : stage}</text>
</g>`;
  });
  const ticks = range(TICKS + 1).map((tick) => {
    const time = (duration * tick) / TICKS;
    return markup`<text x="${xOf(time)}" y="${bottom + 14}" text-anchor="middle">${tickLabel(time)}</text>`;
  });
  return markup`${legend(bars)}<div class="wide">
<svg role="img" aria-label="Tasks over time" width="${xOf(duration) + 40}" height="${bottom + 20}">${labels}${shapes}${ticks}</svg>
</div>`;
}

const placeOf = ({ worker, thread }: TaskProfile): string =>
  worker === undefined ? `thread ${thread}` : `${worker} thread ${thread}`;

export function describeTask(task: TaskProfile): string {
  const { stage, start, end, rows, retries, spilledBytes } = task;
  return [
    `stage ${stage}, ${placeOf(task)}: ${formatTime(start)} to ${formatTime(end)}`,
    `rows=${formatCount(rows)}`,
    ...(spilledBytes ? [`spilled=${formatBytes(spilledBytes)}`] : []),
    ...(retries ? [`attempt ${retries + 1}`] : []),
  ].join(', ');
}

export function taskTimeline({ tasks, executionTime }: QueryProfile): Markup {
  const bars = tasks.map((task) => ({
    ...task,
    lane: placeOf(task),
    description: describeTask(task),
    isRepeat: Boolean(task.retries),
    hasSpilled: task.spilledBytes > 0,
  }));
  return timeline(bars, executionTime, formatTime);
}
