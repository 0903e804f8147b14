import { setImmediate } from 'node:timers/promises';
import { isGzip } from '../files/data-file.ts';
import { isRemote } from '../stores/locations.ts';
import type { TextRange, TextWindow } from './text-window.ts';

/**
 * Cuts a UTF-8 file into ranges of about `size` bytes. No place in a file tells by itself whether it is inside
 * quotes, so this reads from the start; `lastRecordEnd` gives the address at which the window's whole records end.
 */
export async function splitFile(window: TextWindow, size: number, lastRecordEnd: () => number): Promise<TextRange[]> {
  // A remote file would be fetched twice.
  if (isGzip(window.range.file) || isRemote(window.range.file.path)) return [window.range];
  const ranges: TextRange[] = [];
  let rest = window.range;
  while (rest.end - rest.start > 1.5 * size && (await window.extend()) && !window.isLast) {
    window.passTo(lastRecordEnd());
    // A record this long may be a quote that never closes. The scan will tell.
    if (window.end - window.start > size) break;
    if (window.offset - rest.start < size) continue;
    ranges.push({ ...rest, end: window.offset });
    rest = { ...rest, start: window.offset, line: window.line };
    await setImmediate();
  }
  return [...ranges, rest];
}
