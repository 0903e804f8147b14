import type { ColumnData, FlatColumn } from '../../../core/columns/batch.ts';
import { lengthOf } from '../../../core/columns/batch.ts';
import { type Block, readBlock } from '../../../core/columns/block.ts';
import { isIntegerStorage, storageOf } from '../../../core/storage.ts';
import type { DataType } from '../../../core/types.ts';
import { encodingCheckFor } from '../../../core/values/check-encoding.ts';
import { viewsOf } from '../../../core/values/encoding.ts';
import type { WantedTypes } from '../protocol.ts';

function allBelow(numbers: ArrayLike<number>, limit: number): boolean {
  for (let i = 0; i < numbers.length; i++) if (numbers[i] >= limit) return false;
  return true;
}

function ascends(offsets: Int32Array): boolean {
  for (let i = 1; i < offsets.length; i++) if (offsets[i] < offsets[i - 1]) return false;
  return offsets[0] >= 0;
}

function isWithin({ bytes }: Block, view: ArrayBufferView): boolean {
  // A column that was unpacked has memory of its own.
  return view.buffer !== bytes.buffer || view.byteOffset + view.byteLength <= bytes.byteOffset + bytes.length;
}

function areEntriesSound(block: Block, column: FlatColumn, type: DataType): boolean {
  const { storage, valid } = column;
  const wanted = storageOf(type);
  if (storage !== wanted && !(isIntegerStorage(storage) && isIntegerStorage(wanted))) return false;
  if (valid && !(valid.length === lengthOf(column) && allBelow(valid, 2))) return false;
  if (column.storage !== 'bytes') return isWithin(block, column.values);
  const { offsets, bytes } = column;
  if (!isWithin(block, offsets) || !ascends(offsets) || offsets.at(-1) !== bytes.length) return false;
  const [check, { view }] = [encodingCheckFor(type), viewsOf(bytes)];
  for (let i = 0; check && i < offsets.length - 1; i++) {
    if (valid?.[i] !== 0 && !check(view, offsets[i], offsets[i + 1])) return false;
  }
  return true;
}

function isColumnSound(block: Block, column: ColumnData, type: DataType): boolean {
  if (column.storage !== 'dictionary') return areEntriesSound(block, column, type);
  const { codes, dictionary } = column;
  return isWithin(block, codes) && allBelow(codes, lengthOf(dictionary)) && areEntriesSound(block, dictionary, type);
}

/** Whether generated code, which checks no bounds, can read a block that another process made. */
export function isBlockSound(block: Block, types: WantedTypes): boolean {
  const batch = readBlock(block);
  try {
    return types.every((type, index) => !type || isColumnSound(block, batch.column(index), type));
  } catch {
    // A header that names no storage, or points outside the memory, makes no typed array.
    return false;
  }
}
