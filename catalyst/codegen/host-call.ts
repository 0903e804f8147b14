/** Calls from generated code to JavaScript. Arguments and the result cross in cells of a frame in the heap. */
import { limitExceeded, QuernError } from '../../core/errors.ts';
import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { DataType } from '../../core/types.ts';
import {
  type ByteViews,
  decoderFor,
  decodeText,
  FIXED_WRITERS,
  fixedDecoder,
  ValueWriter,
} from '../../core/values/encoding.ts';
import type { Value } from '../../core/values/value.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
import type { Address } from '../../core/wasm/staged.ts';
import { checkTime } from '../../core/watchdog.ts';
import type { Allocator } from './allocator.ts';
import { type CellStorage, cellStorageOf, loadCell, storeCell } from './cells.ts';
import type { SqlValue } from './sql-value.ts';

export type HostFunction = (...args: never[]) => Value;

/** Sixteen bytes of payload, then a byte that is 1 for NULL. */
export const BOX_SIZE = 24;
const NULL_OFFSET = 16;
const MAX_ARGUMENTS = 10_000;

/** One frame serves all calls: arguments are read before the function runs, and the result is written after. */
export const hostFrame = perHeap(() => threadHeap().allocate(BOX_SIZE * MAX_ARGUMENTS));

export function storeBox(address: Address, { type, isNull, payload }: SqlValue, offset = 0): void {
  storeCell(cellStorageOf(type), address, payload, offset);
  address.g.store('u8', address, isNull ?? 0, offset + NULL_OFFSET);
}

export function loadBox(type: DataType, address: Address, offset = 0): SqlValue {
  const isNull = address.g.load('u8', address, offset + NULL_OFFSET);
  return { type, isNull, payload: loadCell(type, cellStorageOf(type), address, offset) };
}

type BoxReader = (address: number) => Value;

/** Up to these lengths, a loop over ASCII is quicker than a call into Node. */
const [SHORT_TO_READ, SHORT_TO_WRITE] = [8, 32];

function readText({ bytes }: ByteViews, start: number, end: number): string {
  if (end - start > SHORT_TO_READ) return decodeText(bytes, start, end);
  let text = '';
  for (let at = start; at < end; at++) {
    if (bytes[at] > 0x7f) return decodeText(bytes, start, end);
    text += String.fromCharCode(bytes[at]);
  }
  return text;
}

/** Writes `text` where there is room for three bytes a unit, and gives its size. */
function writeText(bytes: Buffer, start: number, text: string): number {
  if (text.length > SHORT_TO_WRITE) return bytes.write(text, start, 3 * text.length);
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0x7f) return bytes.write(text, start, 3 * text.length);
    bytes[start + i] = code;
  }
  return text.length;
}

export function boxReader(type: DataType): BoxReader {
  const heap = threadHeap();
  const storage = cellStorageOf(type);
  if (storage !== 'span') {
    const decode = fixedDecoder(storage, type);
    return (address) => (heap.bytes[address + NULL_OFFSET] ? null : decode(heap, address));
  }
  const decode = type.kind === 'string' ? readText : decoderFor(type);
  return (address) => {
    if (heap.bytes[address + NULL_OFFSET]) return null;
    const start = heap.view.getUint32(address, true);
    return decode(heap, start, start + heap.view.getUint32(address + 4, true));
  };
}

const encoder = new ValueWriter();

export function writeBox(
  address: number,
  type: DataType,
  value: Value,
  scratch: Scratch,
  storage: CellStorage = cellStorageOf(type),
): void {
  const heap = threadHeap();
  heap.bytes[address + NULL_OFFSET] = Number(value === null);
  if (value === null) {
    heap.view.setFloat64(address, 0, true);
    heap.view.setFloat64(address + 8, 0, true);
  } else if (typeof value === 'string') {
    const start = scratch.allocate(3 * value.length);
    const size = writeText(heap.bytes, start, value);
    scratch.endAt(start + size);
    heap.view.setUint32(address, start, true);
    heap.view.setUint32(address + 4, size, true);
  } else if (storage === 'span') {
    encoder.length = 0;
    encoder.write(type, value);
    const start = scratch.store(encoder.written);
    heap.view.setUint32(address, start, true);
    heap.view.setUint32(address + 4, encoder.length, true);
  } else {
    FIXED_WRITERS[storage](heap, address, value);
  }
}

/** A constant that the code is specialized to is not decoded again for each row. */
export type HostOperand = SqlValue | { readonly constant: Value };

/** Calls `host` with the values in the frame. The usual numbers of them need no array. */
function applying(host: (...values: Value[]) => Value, readers: readonly BoxReader[], frame: number): () => Value {
  const [a, b, c] = readers;
  const [second, third] = [frame + BOX_SIZE, frame + 2 * BOX_SIZE];
  if (readers.length === 1) return () => host(a(frame));
  if (readers.length === 2) return () => host(a(frame), b(second));
  if (readers.length === 3) return () => host(a(frame), b(second), c(third));
  return () => host(...readers.map((read, i) => read(frame + BOX_SIZE * i)));
}

/**
 * Emits a call of `host`. If there is an `onFailure`, a `QuernError` that it throws jumps there;
 * otherwise the error ends the query.
 */
export function callHost(
  host: HostFunction,
  args: readonly HostOperand[],
  type: DataType,
  allocator: Allocator,
  onFailure?: Label,
): SqlValue {
  if (args.length > MAX_ARGUMENTS) throw limitExceeded({ what: "A function's argument count", limit: MAX_ARGUMENTS });
  const { g } = allocator.handle;
  const frame = hostFrame();
  const readers = args.map((arg): BoxReader => ('constant' in arg ? () => arg.constant : boxReader(arg.type)));
  const apply = applying(host as (...values: Value[]) => Value, readers, frame);
  const storage = cellStorageOf(type);
  const invoke = (scratchHandle: number): number => {
    const value = apply();
    writeBox(frame, type, value, Scratch.of(scratchHandle), storage);
    return 0;
  };
  const invokeCatching = (scratchHandle: number): number => {
    // No one sees these errors, and their stacks would be most of what they cost.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return invoke(scratchHandle);
    } catch (error) {
      if (error instanceof QuernError) return 1;
      throw error;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };

  const run = onFailure ? invokeCatching : invoke;
  const implementation = (scratchHandle: number): number => {
    checkTime();
    return run(scratchHandle);
  };

  for (const [i, arg] of args.entries()) if (!('constant' in arg)) storeBox(g.i32(frame), arg, BOX_SIZE * i);
  const failed = g.call({ params: [I32], result: I32, implementation }, allocator.handle);
  onFailure?.jumpIf(failed);
  return loadBox(type, g.i32(frame));
}
