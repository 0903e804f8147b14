import type { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { CELL_WIDTH, type CellStorage, cellStorageOf, loadCell, storeCell } from '../../../catalyst/codegen/cells.ts';
import type { Bytes, SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import type { Slot } from '../../../catalyst/functions/definition.ts';
import { alignUp } from '../../../core/collections.ts';
import type { Address } from '../../../core/wasm/staged.ts';
import { flatVector, type Vector } from '../../vectors/vector.ts';

/** An entry starts with the offset of the next entry in its chain, and its hash. */
export const NEXT_OFFSET = 0;
export const HASH_OFFSET = 4;
export const HEADER_SIZE = 8;

interface Field {
  readonly storage: CellStorage;
  readonly offset: number;
  /** Where the byte is that says whether there is a value, if it can be NULL. */
  readonly presence: number | undefined;
}

/** Where the keys and states of a group lie in its entry. A zeroed entry is a group that has seen no rows. */
export class GroupLayout {
  readonly width: number;
  /** Text that only equal layouts share. */
  readonly shape: string;
  private readonly fields = new Map<number, Field>();

  constructor(keys: readonly Attribute[], states: readonly Attribute[]) {
    const widthOf = ({ type }: Attribute): number => CELL_WIDTH[cellStorageOf(type)];
    const columns = [...keys, ...states].sort((a, b) => widthOf(b) - widthOf(a));
    let offset = HEADER_SIZE;
    let end = columns.reduce((size, column) => size + widthOf(column), HEADER_SIZE);
    for (const column of columns) {
      const presence = column.nullable || keys.includes(column) ? end++ : undefined;
      this.fields.set(column.id, { storage: cellStorageOf(column.type), offset, presence });
      offset += widthOf(column);
    }
    this.width = alignUp(end, 8);
    this.shape = [...keys, ...states].map(({ id }) => Object.values(this.fields.get(id) as Field).join(':')).join();
  }

  read({ id, type }: Attribute, entry: Address): SqlValue {
    const { storage, offset, presence } = this.fields.get(id) as Field;
    const isNull = presence === undefined ? undefined : entry.g.load('u8', entry, presence).not();
    return { type, isNull, payload: loadCell(type, storage, entry, offset) };
  }

  /** Byte strings that are set are copied into `lasting`: with `overwrites`, over the one before. */
  slot(column: Attribute, entry: Address, lasting: Allocator, { overwrites = false } = {}): Slot {
    const { g } = entry;
    const { storage, offset, presence } = this.fields.get(column.id) as Field;
    const kept = (bytes: Bytes): Bytes =>
      overwrites ? lasting.replace(this.read(column, entry).payload as Bytes, bytes) : lasting.copy(bytes);
    return {
      get: () => this.read(column, entry),
      append: (bytes) =>
        storeCell('span', entry, lasting.append(this.read(column, entry).payload as Bytes, bytes), offset),
      set({ isNull, payload }) {
        storeCell(storage, entry, storage === 'span' ? kept(payload as Bytes) : payload, offset);
        if (presence !== undefined) g.store('u8', entry, isNull ? isNull.not() : 1, presence);
      },
    };
  }

  /** One column of the entries from `first` on, in place. */
  vector({ id }: Attribute, first: number): Vector {
    const { storage, offset, presence } = this.fields.get(id) as Field;
    return flatVector(storage, first + offset, presence === undefined ? 0 : first + presence, 0, this.width);
  }
}
