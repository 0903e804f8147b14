/** Reading and making encoded arrays, structs and maps. core/values/encoding.ts describes the layout. */
import { limitExceeded } from '../../core/errors.ts';
import { storageOf, WIDTH } from '../../core/storage.ts';
import { type DataType, innerTypes, type MapType } from '../../core/types.ts';
import { NULL_ELEMENT } from '../../core/values/encoding.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Import } from '../../core/wasm/gen.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import type { Allocator } from './allocator.ts';
import { loadCell, storeCell } from './cells.ts';
import { type Bytes, present, type SqlValue, SqlVariable } from './sql-value.ts';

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

/** Element `index`, or NULL past either end. */
export function elementOrNull(sequence: Bytes, index: Staged<I32>, type: DataType): SqlValue {
  const element = new SqlVariable(index.g, type);
  index.g.if(index.ltU(sequenceLength(sequence)), () => element.set(sequenceElement(sequence, index, type)));
  return element.get();
}

export function forEachElement(
  array: Bytes,
  type: DataType,
  visit: (element: SqlValue, index: Staged<I32>) => void,
): void {
  array.start.g.repeat(sequenceLength(array), (index) => visit(sequenceElement(array, index, type), index));
}

export function forEachEntry(
  map: Bytes,
  type: MapType,
  visit: (key: SqlValue, value: SqlValue, index: Staged<I32>) => void,
): void {
  map.start.g.repeat(sequenceLength(map).shrU(1), (index) => {
    const position = index.shl(1);
    const key = present(type.key, sequenceElement(map, position, type.key).payload);
    visit(key, sequenceElement(map, position.add(1), type.value), index);
  });
}

/** Visits the index and the type of every part of a nested value. `slot` is that type's place in `innerTypes`. */
export function forEachPosition(
  sequence: Bytes,
  type: DataType,
  visit: (index: Staged<I32>, type: DataType, slot: number) => void,
): void {
  const { g } = sequence.start;
  const types = innerTypes(type);
  const visitFrom = (first: Staged<I32>): void => {
    for (const [i, partType] of types.entries()) visit(first.add(i), partType, i);
  };
  if (type.kind === 'struct') visitFrom(g.i32(0));
  else g.repeat(sequenceLength(sequence).divU(types.length), (round) => visitFrom(round.mul(types.length)));
}

/** A note is the span of an element's bytes, and then room for them if it has a fixed width. */
const NOTE_SIZE = 24;
const NOTE_CELL = 8;

/**
 * Makes a sequence of at most `capacity` elements. They are noted first and copied at the end, since their sizes are not
 * known ahead and computing one may itself allocate.
 */
export function buildSequence(
  allocator: Allocator,
  capacity: Staged<I32>,
  fill: (add: (element: SqlValue) => void) => void,
): Bytes {
  const { g } = capacity;
  const notes = allocator.allocate(checkedSize(capacity.extendU().mul(NOTE_SIZE)));
  const [count, size] = [g.variable(g.i32(0)), g.variable(g.i64(4))];
  fill(({ type, isNull, payload }) => {
    const note = notes.add(count.mul(NOTE_SIZE));
    const storage = storageOf(type);
    if (storage !== 'bytes') storeCell(storage, note, payload, NOTE_CELL);
    const { start, length } =
      storage === 'bytes' ? (payload as Bytes) : { start: note.add(NOTE_CELL), length: g.i32(WIDTH[storage]) };
    const marked = isNull ? isNull.choose(g.i32(NULL_ELEMENT | 0), length) : length;
    storeCell('span', note, { start, length: marked });
    size.increment(marked.and(~NULL_ELEMENT).extendU().add(4));
    count.increment();
  });

  const start = allocator.allocate(checkedSize(size));
  const end = g.variable(count.shl(2).add(4));
  g.repeat(count, (index) => {
    const note = notes.add(index.mul(NOTE_SIZE));
    const marked = g.load('i32', note, 4);
    g.if(marked.gt(0), () => g.copyLoosely(start.add(end), g.load('i32', note), marked));
    const entry = end.add(marked);
    g.store('i32', start.add(index.shl(2)), entry, 4);
    end.set(entry.and(~NULL_ELEMENT));
  });
  g.store('i32', start, count);
  return { start, length: end };
}

export const sequenceOf = (allocator: Allocator, elements: readonly SqlValue[]): Bytes =>
  buildSequence(allocator, allocator.handle.g.i32(elements.length), (add) => {
    for (const element of elements) add(element);
  });

const LARGEST_SIZE = 2 ** 30;

const refuseSize: Import<undefined> = {
  params: [],
  result: undefined,
  implementation() {
    throw limitExceeded({ what: 'The size in bytes of an array, map or struct', limit: LARGEST_SIZE });
  },
};

export function checkedSize(size: Staged<I64>): Staged<I32> {
  const { g } = size;
  g.if(size.gtU(LARGEST_SIZE), () => {
    g.run(refuseSize);
    g.unreachable();
  });
  return size.wrap();
}
