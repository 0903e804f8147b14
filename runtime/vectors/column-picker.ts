import type { BytesColumn, ColumnData } from '../../core/columns/batch.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { WIDTH } from '../../core/storage.ts';
import { flatVector, type Vector } from './vector.ts';

/** Picking a row costs about as much as copying this many bytes along with their neighbours, and a string more. */
const BYTES_PER_PICK = 512;
const BYTES_PER_STRING_PICK = 384;
const BYTES_PER_PICKED_BYTE = 8;

/** The part of a column that has an element for each row, which is all that must be copied of a dictionary. */
export const rowElementsOf = (column: ColumnData): ArrayBufferView =>
  column.storage === 'dictionary' ? column.codes : column.storage === 'bytes' ? column.offsets : column.values;

/** The share of a column's rows below which picking them beats copying them all. */
export function pickingShareOf(column: ColumnData): number {
  if (column.storage === 'dictionary') return column.codes.BYTES_PER_ELEMENT / BYTES_PER_PICK;
  if (column.storage !== 'bytes') return WIDTH[column.storage] / BYTES_PER_PICK;
  const { offsets } = column;
  const length = (offsets[offsets.length - 1] - offsets[0]) / offsets.length;
  return (4 + length) / (BYTES_PER_STRING_PICK + BYTES_PER_PICKED_BYTE * length);
}

/** Brings a few rows of a column that lies outside the heap into it. They stay until its next use. */
export class ColumnPicker {
  private readonly data: Region;
  private readonly bytes: Region;
  private readonly valid: Region;

  constructor(private readonly arena: Arena) {
    [this.data, this.bytes, this.valid] = [new Region(arena), new Region(arena), new Region(arena)];
  }

  /** The rows at `start` plus each of `rows`. */
  pick(column: Exclude<ColumnData, { storage: 'dictionary' }>, start: number, rows: Uint32Array): Vector {
    const valid = column.valid ? this.gather(this.valid, column.valid, 1, start, rows) : 0;
    if (column.storage === 'bytes') return this.pickStrings(column, start, rows, valid);
    return flatVector(column.storage, this.gather(this.data, column.values, WIDTH[column.storage], start, rows), valid);
  }

  pickCodes(codes: Uint8Array | Uint16Array | Uint32Array, start: number, rows: Uint32Array): number {
    return this.gather(this.data, codes, codes.BYTES_PER_ELEMENT, start, rows);
  }

  private gather(into: Region, source: ArrayBufferView, width: number, start: number, rows: Uint32Array): number {
    const out = into.reserve(width * rows.length);
    const from = new DataView(source.buffer, source.byteOffset + start * width);
    const { view } = this.arena.heap;
    if (width === 1) for (let i = 0; i < rows.length; i++) view.setInt8(out + i, from.getInt8(rows[i]));
    if (width === 2)
      for (let i = 0; i < rows.length; i++) view.setInt16(out + 2 * i, from.getInt16(2 * rows[i], true), true);
    for (let part = 0; part + 4 <= width; part += 4) {
      for (let i = 0; i < rows.length; i++)
        view.setInt32(out + width * i + part, from.getInt32(width * rows[i] + part, true), true);
    }
    return out;
  }

  private pickStrings({ offsets, bytes }: BytesColumn, start: number, rows: Uint32Array, valid: number): Vector {
    let size = 0;
    for (let i = 0; i < rows.length; i++) size += offsets[start + rows[i] + 1] - offsets[start + rows[i]];
    const [data, base] = [this.data.reserve(4 * (rows.length + 1)), this.bytes.reserve(size)];
    const from = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { view } = this.arena.heap;
    let out = base;
    for (let i = 0; i < rows.length; i++) {
      view.setInt32(data + 4 * i, out - base, true);
      const end = offsets[start + rows[i] + 1];
      let at = offsets[start + rows[i]];
      for (; at + 4 <= end; at += 4, out += 4) view.setInt32(out, from.getInt32(at, true), true);
      for (; at < end; at++, out++) view.setInt8(out, from.getInt8(at));
    }
    view.setInt32(data + 4 * rows.length, size, true);
    return flatVector('bytes', data, valid, base);
  }
}
