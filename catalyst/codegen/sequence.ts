/** Reading an encoded array, struct or map in place. core/values/encoding.ts describes the layout. */
import { storageOf } from '../../core/storage.ts';
import type { DataType } from '../../core/types.ts';
import { NULL_ELEMENT } from '../../core/values/encoding.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import { loadCell } from './cells.ts';
import type { Bytes, SqlValue } from './sql-value.ts';

export const sequenceLength = ({ start }: Bytes): Staged<I32> => start.g.load('i32', start);

/** `index` must be less than the length. */
export function sequenceElement(sequence: Bytes, index: Staged<I32>, type: DataType): SqlValue {
  const { g } = index;
  const entry = sequence.start.add(index.shl(2));
  const [before, after] = [g.load('i32', entry), g.load('i32', entry, 4)];
  const from = index.not().choose(before.shl(2).add(4), before.and(~NULL_ELEMENT));
  const start = sequence.start.add(from);
  const storage = storageOf(type);
  const payload =
    storage === 'bytes' ? { start, length: after.and(~NULL_ELEMENT).sub(from) } : loadCell(type, storage, start);
  return { type, isNull: after.lt(0), payload };
}
