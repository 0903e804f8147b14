import { Unzip, UnzipInflate } from 'fflate';
import { limitExceeded } from '../../core/connector/index.ts';

const MAX_EXPANDED_SIZE = 512 << 20;
const DEFLATE_BEST_RATIO = 1032;
const STEP = 1 << 14;

/** Refuses a workbook whose parts would not fit in memory. They are counted, since the sizes in a ZIP file can lie. */
export function checkExpandedSize(workbook: Uint8Array, path: string): void {
  if (DEFLATE_BEST_RATIO * workbook.length <= MAX_EXPANDED_SIZE) return;
  let size = 0;
  const unzip = new Unzip((part) => {
    part.ondata = (_, bytes) => {
      size += bytes?.length ?? 0;
    };
    part.start();
  });
  unzip.register(UnzipInflate);
  for (let start = 0; start < workbook.length; start += STEP) {
    unzip.push(workbook.subarray(start, start + STEP));
    if (size > MAX_EXPANDED_SIZE)
      throw limitExceeded({ what: `The decompressed size of '${path}'`, limit: MAX_EXPANDED_SIZE });
  }
}
