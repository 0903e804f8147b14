import { range } from '../../core/collections.ts';
import type { QueryProfile } from '../../runtime/profile/query-profile.ts';
import { formatCount, formatTime } from './figures.ts';
import { colourOf, type Markup, markup } from './markup.ts';

const [LABEL_WIDTH, TRACK_WIDTH, LANE_HEIGHT] = [80, 960, 28];
const TICKS = 4;

/** A narrower bar has no room for its stage's number. */
const MIN_LABELLED_WIDTH = 20;

/** A lane for each thread, with a bar for each of its tasks in the colour of the stage. */
export function timeline({ tasks, executionTime }: QueryProfile): Markup {
  const threads = [...new Set(tasks.map(({ thread }) => thread))].sort((a, b) => a - b);
  const xOf = (time: number): number => LABEL_WIDTH + (TRACK_WIDTH * time) / executionTime;
  const yOf = (thread: number): number => LANE_HEIGHT * threads.indexOf(thread);
  const bottom = LANE_HEIGHT * threads.length;

  const lanes = threads.map((thread) => markup`<text y="${yOf(thread) + 16}">thread ${thread}</text>`);
  const bars = tasks.map(({ stage, thread, start, end, rows }) => {
    const width = Math.max(xOf(end) - xOf(start), 1);
    return markup`<g transform="translate(${xOf(start)} ${yOf(thread)})">
<title>Stage ${stage}: ${formatTime(start)} to ${formatTime(end)}, ${formatCount(rows)} rows</title>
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
