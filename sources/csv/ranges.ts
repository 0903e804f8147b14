import { QuernError, revisionOf, withRevision } from '../../core/connector/index.ts';
import { inArena } from '../text/in-arena.ts';
import { isSplittable, splitByProbes, splitByReading } from '../text/split-file.ts';
import { type TextRange, TextWindow } from '../text/text-window.ts';
import type { Layout } from './layout.ts';
import { type Dialect, MAX_COLUMNS, Splitter } from './splitter.ts';

const LF = 10;
const CONVINCING_RECORDS = 64;

/** Says that a file may have been cut inside quotes. */
export interface BadCut {
  readonly cutFile: string;
}

/** A fault in a part of a file stands only once the file has been cut by reading it all. */
export const doubtingCuts = (error: unknown, { file }: TextRange): unknown =>
  error instanceof QuernError && error.code.startsWith('MALFORMED') && revisionOf(error) === undefined
    ? withRevision(error, { cutFile: file.path } satisfies BadCut)
    : error;

/**
 * A line may start inside quotes or outside, so this reads on in both ways, until one fails or they agree. If no quote
 * closes in the window, the line is outside if records follow. Should that be wrong, the part before ends in an open quote.
 */
function findRecord({ start, end, arena }: TextWindow, dialect: Dialect, width: number): number | undefined {
  const { bytes } = arena.heap;
  const line = bytes.indexOf(LF, start) + 1;
  if (line >= end || dialect.quote === '') return line;
  const splitter = new Splitter(dialect, arena);
  bytes[line - 1] = dialect.quote.charCodeAt(0);
  const { fields } = splitter.split(line - 1, end, MAX_COLUMNS, 1);
  const inside = splitter.split(line - 1, end, fields, 1);
  if (inside.count === 0)
    return splitter.split(line, end, width, CONVINCING_RECORDS).reason === 'paused' ? line : undefined;
  if (splitter.lastRecordEnd(line, inside.next) === inside.next) return inside.next;
  return splitter.split(line, end, width, 2).reason === 'paused' ? undefined : inside.next;
}

/** The parts in which a file can be read. */
export async function rangesOf(
  range: TextRange,
  { dialect, width, firstLine }: Layout,
  byProbes: boolean,
): Promise<TextRange[]> {
  // The search for record ends knows nothing of quotes in comments.
  if (!isSplittable(range) || dialect.comment !== '') return [range];
  return inArena(async (arena) => {
    const [window, splitter] = [new TextWindow(range, arena), new Splitter(dialect, arena)];
    await window.skipToLine(firstLine);
    return byProbes
      ? splitByProbes(range, window.offset, (probe) => findRecord(probe, dialect, width))
      : splitByReading(window, () => splitter.lastRecordEnd(window.start, window.end));
  });
}
