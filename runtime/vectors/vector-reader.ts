import { loadCell } from '../../catalyst/codegen/cells.ts';
import { nullValue, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import { getOrCreate, lazy } from '../../core/collections.ts';
import type { DataType } from '../../core/types.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Gen } from '../../core/wasm/gen.ts';
import type { Bind } from '../../core/wasm/kernel.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import { strideOf, type Vector, type VectorStorage } from './vector.ts';

const STORAGE_CODES: Record<VectorStorage, number> = {
  i8: 0,
  i16: 1,
  i32: 2,
  i64: 3,
  i128: 4,
  f32: 5,
  f64: 6,
  span: 7,
  bytes: 8,
  null: 9,
};
const CODE_ACCESS = { 1: 'u8', 2: 'u16', 4: 'i32' } as const;

/** The first of `vectors` that has the same list of positions as the one at `slot`. */
function rowsOwner(vectors: readonly Vector[], slot: number): number {
  let owner = 0;
  while (vectors[owner].rows !== vectors[slot].rows) owner++;
  return owner;
}

/** A number that stands for all that generated code assumes about the vector at `slot`. */
export function layoutCode(vectors: readonly Vector[], slot: number): number {
  const { storage, valid, codeWidth, recordWidth, rows } = vectors[slot];
  const own = STORAGE_CODES[storage] + (valid === 0 ? 0 : 16) + 32 * codeWidth + 256 * recordWidth;
  return rows === 0 ? own : own + 2 ** 32 * (1 + rowsOwner(vectors, slot));
}

export const elementAddress = (array: Address, index: Staged<I32>, width: number): Address =>
  array.add(width === 1 ? index : index.mul(width));

/** Generates the reads of a kernel's input vectors, for the layouts that `samples` have. */
export class VectorReader {
  private readonly parts = new Map<string, Address>();

  constructor(
    private readonly g: Gen,
    private readonly bind: Bind<{ readonly vectors: readonly Vector[] }>,
    readonly samples: readonly Vector[],
  ) {}

  /** Gives, for each slot, the entry that holds `row`. */
  entries(row: Staged<I32>): (slot: number) => Staged<I32> {
    const { g, samples } = this;
    const tokens = lazy(() => samples.map(() => ({ position: {}, entry: {} })));
    const position = (owner: number): Staged<I32> =>
      g.shared(tokens()[owner].position, () => g.load('i32', elementAddress(this.part(owner, 'rows'), row, 4)));
    return (slot) => {
      const { rows, codeWidth } = samples[slot];
      const selected = rows === 0 ? row : position(rowsOwner(samples, slot));
      if (codeWidth === 0) return selected;
      return g.shared(tokens()[slot].entry, () =>
        g.load(CODE_ACCESS[codeWidth], elementAddress(this.part(slot, 'codes'), selected, codeWidth)),
      );
    };
  }

  read(slot: number, type: DataType, entry: Staged<I32>): SqlValue {
    const { g } = this;
    const sample = this.samples[slot];
    if (sample.storage === 'null') return nullValue(g, type);
    const isNull =
      sample.valid === 0
        ? undefined
        : g.load('u8', elementAddress(this.part(slot, 'valid'), entry, sample.recordWidth || 1)).not();
    const address = elementAddress(this.part(slot, 'data'), entry, strideOf(sample));
    if (sample.storage !== 'bytes') return { type, isNull, payload: loadCell(type, sample.storage, address) };
    const offset = g.load('i32', address);
    return {
      type,
      isNull,
      payload: { start: this.part(slot, 'base').add(offset), length: g.load('i32', address, 4).sub(offset) },
    };
  }

  private part(slot: number, name: keyof typeof PART_READERS): Address {
    return getOrCreate(this.parts, name + slot, () => this.bind(I32, PART_READERS[name](slot)));
  }
}

type PartReader = (slot: number) => (context: { readonly vectors: readonly Vector[] }) => number;

const PART_READERS = {
  data: (slot) => (context) => context.vectors[slot].data,
  base: (slot) => (context) => context.vectors[slot].base,
  valid: (slot) => (context) => context.vectors[slot].valid,
  codes: (slot) => (context) => context.vectors[slot].codes,
  rows: (slot) => (context) => context.vectors[slot].rows,
} satisfies Record<string, PartReader>;
