/** What damaged input may come to: rows that depend on it alone, or an error in the user's terms. */
import { inspect } from 'node:util';
import { messageOf, QuernError } from '../../core/errors.ts';
import { MARKERS, markHeap } from './markers.ts';
import type { Case } from './target.ts';

const MOST_CPU_SECONDS = 10;
const MOST_MEMORY = 2 ** 30;

export interface Outcome {
  readonly isRefused: boolean;
  readonly fault?: string | undefined;
}

const isTrap = (error: unknown): boolean =>
  error instanceof Error && (error.name === 'RuntimeError' || isTrap(error.cause));

const textOf = (rows: unknown): string =>
  JSON.stringify(rows, (_, value) => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
    return typeof value === 'bigint' ? String(value) : value;
  });

function faultIn(error: unknown): string | undefined {
  if (isTrap(error)) return `A trap: ${inspect(error)}`;
  // An action rejects with the reason of its signal.
  if (error instanceof DOMException && error.name === 'TimeoutError') return undefined;
  if (!(error instanceof QuernError) || error.code === 'INTERNAL_ERROR') return `An unclear error: ${inspect(error)}`;
  return messageOf(error).includes(MARKERS[0]) ? `Stale bytes in a message: ${error.message}` : undefined;
}

async function outcomeOf({ run, isVolatile }: Case): Promise<Outcome> {
  const runAmid = async (marker: string): Promise<string> => {
    markHeap(marker);
    return textOf(await run());
  };
  try {
    const rows = await runAmid(MARKERS[0]);
    // Stale bytes that were read as numbers show only in that the result changes with them.
    const isStale = rows.includes(MARKERS[0]) || (!isVolatile && rows !== (await runAmid(MARKERS[1])));
    return { isRefused: false, fault: isStale ? 'Stale bytes in the result' : undefined };
  } catch (error) {
    return { isRefused: true, fault: faultIn(error) };
  }
}

const peakMemory = (): number => process.resourceUsage().maxRSS * 1024;

export async function judge(damaged: Case): Promise<Outcome> {
  const [start, earlierPeak] = [process.cpuUsage(), peakMemory()];
  const outcome = await outcomeOf(damaged);
  const { user, system } = process.cpuUsage(start);
  const [seconds, memory] = [(user + system) / 1e6, peakMemory()];
  if (seconds > MOST_CPU_SECONDS) return { ...outcome, fault: `It took ${Math.round(seconds)} s of CPU` };
  return memory > Math.max(MOST_MEMORY, 1.1 * earlierPeak)
    ? { ...outcome, fault: `It took ${Math.round(memory / 2 ** 20)} MB` }
    : outcome;
}
