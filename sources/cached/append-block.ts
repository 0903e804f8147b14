import { columnOf, readBlock, type Schema, sumOf, valueReader, writeBlock } from '../../core/connector/index.ts';
import type { CachedBlock } from './cached-table.ts';

/** Below this, a scan spends more on a block than on its rows. */
const SMALL_ROWS = 2048;
const SMALL_BYTES = 2 ** 20;

const isSmall = ({ rowCount, bytes, remote }: CachedBlock): boolean =>
  !remote && rowCount < SMALL_ROWS && bytes.length < SMALL_BYTES;

function merge(blocks: readonly CachedBlock[], schema: Schema): CachedBlock {
  const columns = schema.map(({ type }, index) => {
    const values = blocks.flatMap((block) => {
      const read = valueReader(readBlock(block).column(index), type);
      return Array.from({ length: block.rowCount }, (_, row) => read(row));
    });
    return columnOf(type, values);
  });
  const rowCount = sumOf(blocks, (block) => block.rowCount);
  return writeBlock(rowCount, columns, (size) => new Uint8Array(new SharedArrayBuffer(size)));
}

/** Small blocks at the end merge like the carries of a binary counter, so a row is copied only a few times. */
export function appendBlock(blocks: CachedBlock[], block: CachedBlock, schema: Schema): void {
  const last = blocks.at(-1);
  if (last && isSmall(last) && isSmall(block) && last.rowCount < 2 * block.rowCount) {
    blocks.pop();
    appendBlock(blocks, merge([last, block], schema), schema);
  } else if (block.rowCount > 0) {
    blocks.push(block);
  }
}
