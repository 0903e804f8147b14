import {
  ARRAY_TYPES,
  type Arena,
  type Batch,
  type ColumnData,
  containsType,
  type DataType,
  defineError,
  type FlatColumn,
  quoteName,
  type Schema,
  sqlTypeName,
} from '../../core/connector/index.ts';
import type { WriteOptions } from './options.ts';

/** All that decides the bytes of a file. It is plain data. */
export interface Encoding {
  readonly format: string;
  readonly schema: Schema;
  readonly options: WriteOptions;
  /** A UUID that all the pieces of a file share. */
  readonly id: string;
}

/** Where a batch went in a file, and what the footer needs to know of it. */
export interface Piece<Note = unknown> {
  readonly offset: number;
  readonly size: number;
  readonly rowCount: number;
  readonly note: Note;
}

/**
 * A file is a header, a piece for each batch and a footer. A piece's bytes do not depend on its place, so threads can
 * encode the pieces of one file.
 */
export interface Encoder<Note = unknown> {
  header(): Uint8Array;
  /** The bytes may be in `arena`. The note is plain data. */
  encode(batch: Batch, arena: Arena): { readonly parts: readonly Uint8Array[]; readonly note: Note };
  footer(pieces: readonly Piece<Note>[]): Uint8Array;
}

export const NO_BYTES = new Uint8Array();

const unwritableType = defineError(
  'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
  (p: { format: string; column: string; type: string }) =>
    `${p.format} cannot hold the column ${quoteName(p.column)} of type ${p.type}. Cast it to another type.`,
);

export function refuseTypes(format: string, schema: Schema, isRefused: (type: DataType) => boolean): void {
  const field = schema.find(({ type }) => containsType(type, isRefused));
  if (field) throw unwritableType({ format, column: field.name, type: sqlTypeName(field.type) });
}

export const isInterval = ({ kind }: DataType): boolean =>
  kind === 'interval' || kind === 'year_month' || kind === 'day_time';

/** The address of an array, which is copied into the heap unless it is there. 0 stands for none. */
export function addressOf(view: ArrayBufferView | undefined, arena: Arena): number {
  if (!view) return 0;
  if (arena.heap.holds(view)) return view.byteOffset;
  const address = arena.allocate(view.byteLength);
  arena.heap.write(address, new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  return address;
}

export const bytesAt = ({ heap }: Arena, address: number, size: number): Uint8Array =>
  new Uint8Array(heap.buffer, address, size);

/** A copy of some rows of a column. */
export function takeRows(column: ColumnData, rows: ArrayLike<number>): FlatColumn {
  const positions = Uint32Array.from(rows);
  if (column.storage === 'dictionary')
    return takeRows(
      column.dictionary,
      positions.map((row) => column.codes[row]),
    );
  const known = column.valid;
  const valid = known && Uint8Array.from(positions, (row) => known[row]);
  if (column.storage !== 'bytes') {
    const step = column.storage === 'i128' ? 2 : 1;
    const taken = new ARRAY_TYPES[column.storage](step * positions.length);
    for (let i = 0; i < taken.length; i++)
      taken[i] = column.values[step * positions[Math.floor(i / step)] + (i % step)];
    return { storage: column.storage, values: taken, valid };
  }
  const offsets = new Int32Array(positions.length + 1);
  positions.forEach((row, i) => {
    offsets[i + 1] = offsets[i] + column.offsets[row + 1] - column.offsets[row];
  });
  const bytes = new Uint8Array(offsets[positions.length]);
  positions.forEach((row, i) => {
    for (let to = offsets[i], from = column.offsets[row]; to < offsets[i + 1]; ) bytes[to++] = column.bytes[from++];
  });
  return { storage: 'bytes', offsets, bytes, valid };
}

export const flatten = (column: ColumnData): FlatColumn =>
  column.storage === 'dictionary' ? takeRows(column.dictionary, column.codes) : column;
