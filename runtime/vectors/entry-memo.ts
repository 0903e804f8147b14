/** Computing an expression once for each entry of a dictionary that a live row uses. */
import type { Allocator } from '../../catalyst/codegen/allocator.ts';
import { CELL_WIDTH, cellStorageOf, loadCell, storeCell } from '../../catalyst/codegen/cells.ts';
import { type Bytes, formOf, type Payload, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import { Whole } from '../../catalyst/codegen/whole.ts';
import {
  type Attribute,
  type Call,
  columnsIn,
  type Expression,
  somePart,
} from '../../catalyst/expressions/expression.ts';
import { isDeterministic } from '../../catalyst/expressions/properties.ts';
import { scalarFunction } from '../../catalyst/functions/registry.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { DataType } from '../../core/types.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Address, Flag, Staged } from '../../core/wasm/staged.ts';
import type { Dictionary } from './vector.ts';

const isCostly = (call: Call): boolean =>
  somePart(call, (part) => {
    const definition = part.kind === 'call' ? scalarFunction(part.name) : undefined;
    return Boolean(definition?.impl ?? definition?.prepare ?? definition?.costly);
  });

/** The one column of a call that costs more than looking up its result: a test of text, or a costly function. */
export function columnWorthRemembering(call: Call): Attribute | undefined {
  const [column, other] = columnsIn([call]);
  if (!column || other) return undefined;
  const testsText = call.type.kind === 'boolean' && formOf(column.type) === 'bytes';
  return (testsText || isCostly(call)) && isDeterministic(call) ? column : undefined;
}

/** Every 16-bit number, as the days of dates mostly are, and then NULL. */
export const SHORT_NUMBERS: Dictionary = { size: 2 ** 16 + 1 };

/** A chunk of this many rows pays for clearing a memo of those. */
export const MIN_ROWS_FOR_SHORT_NUMBERS = 16_384;

export function shortNumberEntry({ isNull, payload }: SqlValue): Staged<I32> {
  const entry = (payload as Whole).int.and(0xffff);
  return isNull ? isNull.choose(entry.g.i32(SHORT_NUMBERS.size - 1), entry) : entry;
}

export const hasCostlyCall = (expressions: readonly Expression[]): boolean =>
  expressions.some((expression) => expression.kind === 'call' && isCostly(expression));

/** A record is a byte of state, and then the payload, unless that is a flag. */
const [IS_TRUE, IS_NULL, IS_KNOWN] = [1, 2, 4];
const PAYLOAD_OFFSET = 1;

const recordWidth = (type: DataType): number =>
  PAYLOAD_OFFSET + (formOf(type) === 'flag' ? 0 : CELL_WIDTH[cellStorageOf(type)]);

/** The results for one call, kept for as long as the dictionary stays the same. */
export class EntryMemo {
  /** For results that are byte strings. */
  readonly scratch: Scratch;
  private readonly records: Region;
  private dictionary: Dictionary | undefined;

  constructor(
    arena: Arena,
    private readonly type: DataType,
  ) {
    [this.records, this.scratch] = [new Region(arena), new Scratch(arena)];
  }

  recordsFor(dictionary: Dictionary | undefined): number {
    if (this.dictionary !== dictionary) {
      this.records.reserveZeroed((dictionary?.size ?? 0) * recordWidth(this.type));
      this.scratch.reset();
      this.dictionary = dictionary;
    }
    return this.records.address;
  }
}

/** An `EntryMemo`, as generated code uses it. */
export interface StagedMemo {
  readonly records: Address;
  allocator(): Allocator;
}

export function remembered(type: DataType, memo: StagedMemo, entry: Staged<I32>, compute: () => SqlValue): SqlValue {
  const { g } = entry;
  const [form, storage] = [formOf(type), cellStorageOf(type)];
  const record = memo.records.add(entry.mul(recordWidth(type)));
  const state = g.variable(g.load('u8', record));
  let computed: SqlValue | undefined;
  g.if(state.not(), () => {
    computed = compute();
    const { isNull, payload } = computed;
    const known = form === 'flag' ? (payload as Flag).or(IS_KNOWN) : g.i32(IS_KNOWN);
    state.set(isNull ? known.or(isNull.mul(IS_NULL)) : known);
    g.store('u8', record, state);
    if (form === 'flag') return;
    storeCell(storage, record, form === 'bytes' ? memo.allocator().copy(payload as Bytes) : payload, PAYLOAD_OFFSET);
  });
  const loaded: Payload = form === 'flag' ? state.and(IS_TRUE) : loadCell(type, storage, record, PAYLOAD_OFFSET);
  const payload = computed?.payload instanceof Whole ? (loaded as Whole).assume(computed.payload.bounds) : loaded;
  return { type, isNull: computed?.isNull && state.and(IS_NULL).ne(0), payload };
}
