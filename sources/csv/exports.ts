import type { TextWindow } from '../text/text-window.ts';
import type { CsvOptions } from './options.ts';

const HEAD_SIZE = 65_536;
const QUOTED = /"[^"]*(?:""[^"]*)*"/g;
const HEADER = new RegExp(`^${QUOTED.source}(?:[,;\\t|]${QUOTED.source})*\\n`);
const PLAIN_TEXT = /^"\w(?:[\w .-]*\w)?"$/;

/**
 * The options that a file implies if it is spelled as Quern writes: every name in quotes, but no value that could do
 * without. Spreadsheets quote both or neither, so in such a file a row of empty fields is no padding but NULLs, and
 * `""` is empty text.
 */
export function exportOptions({ arena, start, end }: TextWindow): CsvOptions | undefined {
  const head = arena.heap.bytes.toString('latin1', start, Math.min(end, start + HEAD_SIZE));
  const header = HEADER.exec(head);
  if (!header) return undefined;
  const body = head.slice(header[0].length);
  if (body.match(QUOTED)?.some((text) => PLAIN_TEXT.test(text))) return undefined;
  const allData = { skipEmptyRows: false, headerRows: 1, footer: false };
  // Only a value without quotes shows that those of the first row are there to set it apart.
  return /\w/.test(body.replace(QUOTED, '')) ? { ...allData, header: true } : allData;
}
