import type { DataType } from './types.ts';

export type IntegerStorage = 'i8' | 'i16' | 'i32' | 'i64' | 'i128';
export type FixedStorage = IntegerStorage | 'f32' | 'f64';

/** How values are laid out. Any integer storage may hold any type that is an integer underneath. */
export type Storage = FixedStorage | 'bytes';

export const WIDTH: Readonly<Record<FixedStorage, number>> = {
  i8: 1,
  i16: 2,
  i32: 4,
  i64: 8,
  i128: 16,
  f32: 4,
  f64: 8,
};

const INTEGER_STORAGES: readonly IntegerStorage[] = ['i8', 'i16', 'i32', 'i64', 'i128'];

export const isIntegerStorage = (storage: string): storage is IntegerStorage => storage[0] === 'i';

/** The storage that holds every value of `type`. */
export function storageOf(type: DataType): Storage {
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return 'i8';
    case 'smallint':
      return 'i16';
    case 'int':
    case 'date':
    case 'year_month':
      return 'i32';
    case 'bigint':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'day_time':
      return 'i64';
    case 'decimal':
      return type.precision <= 18 ? 'i64' : 'i128';
    case 'float':
      return 'f32';
    case 'double':
      return 'f64';
    default:
      return 'bytes';
  }
}

/** The integers from `min` to `max`, both included. */
export interface Bounds {
  readonly min: bigint;
  readonly max: bigint;
}

const signed = (bits: bigint): Bounds => ({ min: -(1n << (bits - 1n)), max: (1n << (bits - 1n)) - 1n });

export const STORAGE_BOUNDS: Readonly<Record<IntegerStorage, Bounds>> = {
  i8: signed(8n),
  i16: signed(16n),
  i32: signed(32n),
  i64: signed(64n),
  i128: signed(128n),
};

export const within = (inner: Bounds, outer: Bounds): boolean => inner.min >= outer.min && inner.max <= outer.max;

export const intersectBounds = (a: Bounds, b: Bounds): Bounds => ({
  min: a.min > b.min ? a.min : b.min,
  max: a.max < b.max ? a.max : b.max,
});

export const boundsAround = (...values: bigint[]): Bounds => ({
  min: values.reduce((a, b) => (a < b ? a : b)),
  max: values.reduce((a, b) => (a > b ? a : b)),
});

/** The values of a type that is an integer underneath. */
export function boundsOf(type: DataType): Bounds {
  if (type.kind !== 'decimal') return STORAGE_BOUNDS[storageOf(type) as IntegerStorage];
  const max = 10n ** BigInt(type.precision) - 1n;
  return { min: -max, max };
}

export const narrowestStorage = (bounds: Bounds): IntegerStorage =>
  INTEGER_STORAGES.find((storage) => within(bounds, STORAGE_BOUNDS[storage])) ?? 'i128';
