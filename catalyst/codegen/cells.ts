/** Loading and storing one value at an address. */
import { boundsOf, type FixedStorage, intersectBounds, STORAGE_BOUNDS, storageOf, WIDTH } from '../../core/storage.ts';
import type { DataType } from '../../core/types.ts';
import type { Address, Flag } from '../../core/wasm/staged.ts';
import { type Bytes, formOf, type Payload, type Real } from './sql-value.ts';
import { Whole } from './whole.ts';

/** A `span` is the address and length of bytes that are kept elsewhere. */
export type CellStorage = FixedStorage | 'span';

export const CELL_WIDTH: Readonly<Record<CellStorage, number>> = { ...WIDTH, span: 8 };

const WHOLE_ACCESS = { i8: 'i8as64', i16: 'i16as64', i32: 'i32as64', i64: 'i64' } as const;

export function cellStorageOf(type: DataType): CellStorage {
  const storage = storageOf(type);
  return storage === 'bytes' ? 'span' : storage;
}

export function loadCell(type: DataType, storage: CellStorage, address: Address, offset = 0): Payload {
  const { g } = address;
  if (storage === 'span') return { start: g.load('i32', address, offset), length: g.load('i32', address, offset + 4) };
  if (storage === 'f32' || storage === 'f64') return g.load(storage, address, offset);
  if (formOf(type) === 'flag') return g.load('u8', address, offset);
  const bounds = intersectBounds(STORAGE_BOUNDS[storage], boundsOf(type));
  if (storage !== 'i128') return Whole.of(g.load(WHOLE_ACCESS[storage], address, offset), bounds);
  return Whole.wide(g.load('i64', address, offset), g.load('i64', address, offset + 8), bounds);
}

export function storeCell(storage: CellStorage, address: Address, payload: Payload, offset = 0): void {
  const { g } = address;
  if (storage === 'span') {
    g.store('i32', address, (payload as Bytes).start, offset);
    g.store('i32', address, (payload as Bytes).length, offset + 4);
  } else if (storage === 'f32' || storage === 'f64') {
    g.store(storage, address, payload as Real, offset);
  } else if (!(payload instanceof Whole)) {
    g.store('u8', address, payload as Flag, offset);
  } else if (storage === 'i128') {
    g.store('i64', address, payload.low, offset);
    g.store('i64', address, payload.top, offset + 8);
  } else {
    g.store(WHOLE_ACCESS[storage], address, payload.low, offset);
  }
}
