import { isSliceOver, nextSlice } from '../../core/connector/index.ts';
import { isGzip } from '../files/data-file.ts';
import { isRemote } from '../stores/locations.ts';
import { inArena } from './in-arena.ts';
import { type TextRange, TextWindow } from './text-window.ts';

const PARTITION_SIZE = 4 << 20;
const PROBE_SIZE = 64 << 10;

/** Gives the address at which some record in the window starts, if it can tell. */
export type FindRecord = (window: TextWindow) => number | undefined;

/** Other files can only be read from their start, or would cost a request for each place that is tried. */
export const isSplittable = ({ file, encoding, end }: TextRange): boolean =>
  end > 1.5 * PARTITION_SIZE && encoding === undefined && !isGzip(file) && !isRemote(file.path);

const rangesBetween = (whole: TextRange, cuts: readonly number[]): TextRange[] =>
  [whole.start, ...cuts].map((start, i) => ({ ...whole, start, end: cuts[i] ?? whole.end }));

/** Cuts a file, after the position `from`, by looking at a little of it near each cut. */
export async function splitByProbes(whole: TextRange, from: number, find: FindRecord): Promise<TextRange[]> {
  const cuts: number[] = [];
  for (let start = from + PARTITION_SIZE; start + PARTITION_SIZE / 2 < whole.end; start += PARTITION_SIZE) {
    await inArena(async (arena) => {
      const window = new TextWindow({ ...whole, start, end: start + PROBE_SIZE }, arena);
      await window.extend();
      const ahead = (find(window) ?? window.end) - window.start;
      if (ahead < PROBE_SIZE) cuts.push(start + ahead);
    });
    if (isSliceOver()) await nextSlice();
  }
  return rangesBetween(whole, cuts);
}

/** Cuts a file by reading all of it. `findLast` gives where the window's whole records end. */
export async function splitByReading(window: TextWindow, findLast: () => number): Promise<TextRange[]> {
  const cuts: number[] = [];
  while ((await window.extend()) && !window.isLast) {
    window.passTo(findLast());
    // A record this long may be a quote that never closes. The scan will tell.
    if (window.end - window.start > PARTITION_SIZE) break;
    if (window.offset - (cuts.at(-1) ?? 0) >= PARTITION_SIZE) cuts.push(window.offset);
    if (isSliceOver()) await nextSlice();
  }
  return rangesBetween(window.range, cuts);
}
