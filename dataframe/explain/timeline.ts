import { range, uniqueBy } from '../../core/collections.ts';
import type { QueryProfile, TaskProfile } from '../../runtime/profile/query-profile.ts';
import { formatCount, formatTime } from './figures.ts';
import { colourOf, type Markup, markup } from './markup.ts';

const [LABEL_WIDTH, TRACK_WIDTH, LANE_HEIGHT] = [80, 960, 28];
const TICKS = 4;

/** A narrower bar has no room for its stage's number. */
const MIN_LABELLED_WIDTH = 20;

const laneOf = ({ worker = '', thread }: TaskProfile): string => `${worker} ${thread}`;

/** A lane for each thread, with a bar for each of its tasks in the colour of the stage. */
export function timeline({ tasks, executionTime }: QueryProfile): Markup {
  const threads = uniqueBy(tasks, laneOf).sort((a, b) => laneOf(a).localeCompare(laneOf(b), 'en', { numeric: true }));
  const laneNames = threads.map(laneOf);
  const xOf = (time: number): number => LABEL_WIDTH + (TRACK_WIDTH * time) / executionTime;
  const yOf = (task: TaskProfile): number => LANE_HEIGHT * laneNames.indexOf(laneOf(task));
  const bottom = LANE_HEIGHT * threads.length;

  const lanes = threads.map(
    (task) => markup`<text y="${yOf(task) + 16}">${task.worker?.slice(-10) ?? `thread ${task.thread}`}</text>`,
  );
  const bars = tasks.map((task) => {
    const { stage, start, end, rows, worker, retries } = task;
    const origin = worker === undefined ? '' : `, on ${worker}${retries ? `, attempt ${retries + 1}` : ''}`;
    const width = Math.max(xOf(end) - xOf(start), 1);
    return markup`<g transform="translate(${xOf(start)} ${yOf(task)})">
<title>Stage ${stage}: ${formatTime(start)} to ${formatTime(end)}, ${formatCount(rows)} rows${origin}</title>
<rect width="${width}" height="${LANE_HEIGHT - 4}" fill="${colourOf(stage)}"/>
<text x="4" y="16">${width < MIN_LABELLED_WIDTH ? '' : stage}</text>
</g>`;
  });
  const ticks = range(TICKS + 1).map((tick) => {
    const time = (executionTime * tick) / TICKS;
    return markup`<text x="${xOf(time)}" y="${bottom + 14}" text-anchor="middle">${formatTime(time)}</text>`;
  });
  return markup`<svg role="img" aria-label="Tasks by thread" width="${xOf(executionTime) + 40}" height="${bottom + 20}">${lanes}${bars}${ticks}</svg>`;
}
