import { CELL_WIDTH, type CellStorage } from '../../catalyst/codegen/cells.ts';

/** `bytes` is offsets into `base`, as in a batch; `null` is a vector of nothing but NULLs. */
export type VectorStorage = CellStorage | 'bytes' | 'null';

/** Stands for a list of entries that does not change. What is worked out about them is remembered by this object. */
export interface Dictionary {
  readonly size: number;
}

/**
 * A column of a chunk, in the thread's heap. Row `i` is entry `codes[rows[i]]`, where either step may be absent.
 * So filters and joins only make lists of positions, and values move once, when something keeps them.
 * An address of 0 means that there is no such part.
 */
export interface Vector {
  readonly storage: VectorStorage;
  readonly data: number;
  readonly base: number;
  /** A byte for each entry, which is 0 for NULL. */
  readonly valid: number;
  /** The distance between entries, and between their `valid` bytes, when they are fields of records; otherwise 0. */
  readonly recordWidth: number;
  readonly dictionary: Dictionary | undefined;
  readonly codes: number;
  readonly codeWidth: 0 | 1 | 2 | 4;
  /** u32 positions. */
  readonly rows: number;
}

export function flatVector(storage: VectorStorage, data: number, valid = 0, base = 0, recordWidth = 0): Vector {
  return { storage, data, base, valid, recordWidth, dictionary: undefined, codes: 0, codeWidth: 0, rows: 0 };
}

export const NULL_VECTOR = flatVector('null', 0);

export function withCodes(
  entries: Vector,
  dictionary: Dictionary,
  codes: number,
  codeWidth: Vector['codeWidth'],
): Vector {
  const { storage, data, base, valid, recordWidth } = entries;
  return { storage, data, base, valid, recordWidth, dictionary, codes, codeWidth, rows: 0 };
}

export function withRows(vector: Vector, rows: number): Vector {
  const { storage, data, base, valid, recordWidth, dictionary, codes, codeWidth } = vector;
  return { storage, data, base, valid, recordWidth, dictionary, codes, codeWidth, rows };
}

/** Whether its values are side by side, in row order. */
export const isContiguous = (vector: Vector): boolean =>
  vector.rows === 0 && vector.codes === 0 && vector.recordWidth === 0;

/** The width of its values if they are contiguous integers of 2 or 4 bytes, which the SIMD kernels take; else 0. */
export const simdWidth = (vector: Vector): number =>
  isContiguous(vector) && (vector.storage === 'i16' || vector.storage === 'i32') ? CELL_WIDTH[vector.storage] : 0;

export const strideOf = ({ storage, recordWidth }: Vector): number =>
  recordWidth || (storage === 'bytes' ? 4 : storage === 'null' ? 0 : CELL_WIDTH[storage]);

/** The rows of a vector without `rows` or `codes`, from `start` on. */
export function sliceVector(vector: Vector, start: number): Vector {
  const { storage, data, valid, base, recordWidth } = vector;
  return flatVector(
    storage,
    data + start * strideOf(vector),
    valid && valid + start * (recordWidth || 1),
    base,
    recordWidth,
  );
}
