import {
  type Arena,
  type BytesColumn,
  type ColumnData,
  fixedValues,
  lazy,
  Region,
  storageOf,
  WIDTH,
} from '../../core/connector/index.ts';
import { orcKernels } from '../../core/kernels/generated/orc.ts';
import { nestColumns } from '../binary/nest.ts';
import { check } from '../files/errors.ts';
import { flatten } from '../writing/encoder.ts';
import { ColumnStreams } from './column-streams.ts';
import { fixedReader } from './fixed-values.ts';
import type { OrcColumn } from './schema.ts';
import type { StripeStreams } from './stripe.ts';

/** Which rows of a batch have a value. Streams hold nothing for the others. */
interface Rows {
  readonly count: number;
  readonly present: number;
  /** In the heap. */
  readonly valid: Uint8Array | undefined;
}

type ValuesReader = (rows: Rows) => ColumnData;

export interface ColumnReader {
  /** The next rows. `within` says which of them lie in a struct that is not NULL. */
  read(count: number, within?: Uint8Array): ColumnData;
  seek(rowGroup: number): void;
}

const UNSIGNED = { isSigned: false };
const MAX_BYTES_IN_BATCH = 2 ** 31 - 1;
const MAX_ELEMENTS_IN_BATCH = 2 ** 27;

/** Moves the values at an address to the rows that have one. */
function spreader(width: number, arena: Arena): (values: number, rows: Rows) => number {
  const out = new Region(arena);
  return (values, { count, valid }) => {
    if (!valid) return values;
    orcKernels().spread(out.reserve(count * width), values, valid.byteOffset, count, width);
    return out.address;
  };
}

/** Adds up lengths to where each row starts and ends. */
function offsetsReader(streams: ColumnStreams, limit: number): (rows: Rows) => Int32Array {
  const { heap } = streams.arena;
  const [lengths, out] = [streams.integers('length', UNSIGNED), new Region(streams.arena)];
  return ({ count, present, valid }) => {
    const [from, to] = [lengths.read(present), out.reserve(4 * (count + 1))];
    const [words, offsets] = [
      new Uint32Array(heap.buffer, from, 2 * present),
      new Int32Array(heap.buffer, to, count + 1),
    ];
    offsets[0] = 0;
    for (let row = 0, word = 0, end = 0; row < count; row++) {
      if (valid?.[row] !== 0) end += words[word++] + words[word++] * 2 ** 32;
      check(end <= limit, 'a length is too great');
      offsets[row + 1] = end;
    }
    return offsets;
  };
}

function bytesReader(streams: ColumnStreams, kind: 'data' | 'dictionary'): (rows: Rows) => BytesColumn {
  const [data, readOffsets] = [streams.bytes(kind), offsetsReader(streams, MAX_BYTES_IN_BATCH)];
  return (rows) => {
    const offsets = readOffsets(rows);
    const address = data.take(offsets[rows.count]);
    const bytes = new Uint8Array(streams.arena.heap.buffer, address, offsets[rows.count]);
    return { storage: 'bytes', offsets, bytes, valid: rows.valid };
  };
}

function dictionaryReader(streams: ColumnStreams, size: number, hasNulls: boolean): ValuesReader {
  check(size <= MAX_ELEMENTS_IN_BATCH, 'its dictionary is too large');
  const { arena } = streams;
  const dictionary = lazy(() => {
    // NULL rows point at one more entry.
    const valid = hasNulls ? new Uint8Array(size + 1).fill(1, 0, size) : undefined;
    return bytesReader(streams.unindexed(), 'dictionary')({ count: valid?.length ?? size, present: size, valid });
  });
  const [indexes, out] = [streams.integers('data', UNSIGNED), new Region(arena)];
  return ({ count, present, valid }) => {
    const [from, to] = [indexes.read(present), out.reserve(4 * count)];
    const words = new Uint32Array(arena.heap.buffer, from, 2 * present);
    const codes = new Uint32Array(arena.heap.buffer, to, count);
    for (let row = 0, word = 0; row < count; row++) {
      if (valid?.[row] === 0) {
        codes[row] = size;
      } else {
        codes[row] = words[word++];
        check(words[word++] === 0 && codes[row] < size, 'a value is not in its dictionary');
      }
    }
    return { storage: 'dictionary', codes, dictionary: dictionary() };
  };
}

function nestedReader({ kind }: OrcColumn, streams: ColumnStreams, children: readonly ColumnReader[]): ValuesReader {
  if (kind === 'struct') {
    return ({ count, valid }) => {
      const fields = children.map((child) => flatten(child.read(count, valid)));
      return nestColumns(count, fields, valid);
    };
  }
  if (kind === 'union') {
    const [tags, spread] = [streams.runs({ isBits: false }), spreader(1, streams.arena)];
    return (rows) => {
      const { count, present, valid } = rows;
      const address = spread(tags.read(present), rows);
      const chosen = new Uint8Array(streams.arena.heap.buffer, address, count);
      const rowsOf = (member: number): Uint8Array =>
        chosen.map((tag, row) => Number(tag === member && valid?.[row] !== 0));
      const members = children.map((child, member) => flatten(child.read(count, rowsOf(member))));
      return nestColumns(count, members, valid);
    };
  }
  const readOffsets = offsetsReader(streams, MAX_ELEMENTS_IN_BATCH);
  return (rows) => {
    const ranges = readOffsets(rows);
    const parts = children.map((child) => flatten(child.read(ranges[rows.count])));
    return nestColumns(rows.count, parts, rows.valid, ranges);
  };
}

function leafReader(column: OrcColumn, streams: ColumnStreams, hasNulls: boolean): ValuesReader {
  const storage = storageOf(column.type);
  const { dictionarySize } = streams.encoding;
  if (storage === 'bytes') {
    return dictionarySize === undefined
      ? bytesReader(streams, 'data')
      : dictionaryReader(streams, dictionarySize, hasNulls);
  }
  const [read, spread] = [fixedReader(column, streams), spreader(WIDTH[storage], streams.arena)];
  return (rows) => {
    const address = spread(read(rows.present), rows);
    return { storage, values: fixedValues(storage, streams.arena.heap.buffer, address, rows.count), valid: rows.valid };
  };
}

const countValid = (valid: Uint8Array): number => valid.reduce((sum, flag) => sum + flag, 0);

export function columnReader(column: OrcColumn, stripe: StripeStreams, arena: Arena, isPart = false): ColumnReader {
  const streams = new ColumnStreams(stripe, column.id, arena);
  const flags = streams.present();
  const children = column.children.map((child) => columnReader(child, stripe, arena, true));
  const readValues =
    children.length > 0 || column.kind === 'struct'
      ? nestedReader(column, streams, children)
      : leafReader(column, streams, isPart || flags !== undefined);
  const combined = new Region(arena);

  function validRows(count: number, within: Uint8Array | undefined): Uint8Array | undefined {
    const own = flags?.read(within ? countValid(within) : count);
    if (!within) return own === undefined ? undefined : new Uint8Array(arena.heap.buffer, own, count);
    const address = combined.reserve(count);
    const { bytes } = arena.heap;
    for (let row = 0, next = own; row < count; row++) {
      bytes[address + row] = within[row] && (next === undefined ? 1 : bytes[next++]);
    }
    return new Uint8Array(arena.heap.buffer, address, count);
  }

  return {
    read(count, within) {
      const valid = validRows(count, within);
      return readValues({ count, valid, present: valid ? countValid(valid) : count });
    },
    seek(rowGroup) {
      for (const part of [streams, ...children]) part.seek(rowGroup);
    },
  };
}
