import { asQuernError, type Origin } from '../core/errors.ts';
import { escapeControls } from '../core/values/exact-text.ts';
import { widthOf } from '../dataframe/results/show.ts';

/** How much of a long line is shown on each side of the place. */
const CONTEXT = 70;

/** The reader of our output has seen enough, as `head` soon has. That is no failure. */
export const isBrokenPipe = (error: unknown): boolean => (error as NodeJS.ErrnoException | undefined)?.code === 'EPIPE';

function pointAt({ text, start, end }: Origin): string {
  const shown = (part: string): string => escapeControls(part.replaceAll('\t', '  '));
  const lead = text.slice(text.slice(0, start).lastIndexOf('\n') + 1, start);
  const [rest] = text.slice(start).split(/\r?\n/, 1);
  const before = shown(lead.length > CONTEXT ? `...${lead.slice(-CONTEXT)}` : lead);
  const after = shown(rest.length > CONTEXT ? `${rest.slice(0, CONTEXT)}...` : rest);
  const marked = shown(rest.slice(0, Math.min(end - start, CONTEXT)));
  return `  ${before}${after}\n  ${' '.repeat(widthOf(before))}${'^'.repeat(Math.max(widthOf(marked), 1))}`;
}

/** The code, the message and the place. A message may quote data, so it is escaped as data is. */
export function describeError(error: unknown): string {
  const { message, origin } = asQuernError(error);
  return origin ? `${escapeControls(message)}\n${pointAt(origin)}` : escapeControls(message);
}
