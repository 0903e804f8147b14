import { crc32 } from 'node:zlib';
import type { ColumnData } from '../../../core/columns/batch.ts';
import { readBlock } from '../../../core/columns/block.ts';
import { WIDTH } from '../../../core/storage.ts';
import { isSliceOver, nextSlice } from '../../../core/time-slice.ts';
import type { OutputBlock } from '../../scheduler/stage.ts';

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** What lies under a NULL is whatever the memory held before. */
function withoutNullValues(values: Uint8Array, width: number, valid: Uint8Array): Uint8Array {
  const copy = new Uint8Array(values);
  for (let row = 0; row < valid.length; row++) {
    if (valid[row] === 0) for (let i = row * width; i < (row + 1) * width; i++) copy[i] = 0;
  }
  return copy;
}

function partsOf(column: ColumnData): Uint8Array[] {
  if (column.storage === 'dictionary') return [bytesOf(column.codes), ...partsOf(column.dictionary)];
  const { valid } = column;
  if (column.storage === 'bytes') return [bytesOf(column.offsets), column.bytes, ...(valid ? [valid] : [])];
  const values = bytesOf(column.values);
  return valid ? [withoutNullValues(values, WIDTH[column.storage], valid), valid] : [values];
}

/** zlib starts over when it is given no memory. */
const extended = (checksum: number, part: Uint8Array): number => (part.length > 0 ? crc32(part, checksum) : checksum);

/** A checksum of rows, their order and their buckets. It tells whether a task that ran again gave what it gave before. */
export async function fingerprintOf(blocks: readonly OutputBlock[], columnCount: number): Promise<number> {
  let checksum = 0;
  for (const block of blocks) {
    checksum = extended(checksum, bytesOf(Uint32Array.from(block.bucketEnds ?? [block.rowCount])));
    const batch = readBlock(block);
    for (let index = 0; index < columnCount; index++)
      checksum = partsOf(batch.column(index)).reduce(extended, checksum);
    if (isSliceOver()) await nextSlice();
  }
  return checksum;
}
