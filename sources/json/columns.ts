import {
  type Arena,
  columnOf,
  type DataType,
  type FlatColumn,
  foldName,
  isNested,
  type MapType,
  Region,
  range,
  type Schema,
  storageOf,
  Text,
  type TimeZone,
  valueReader,
} from '../../core/connector/index.ts';
import { jsonRecordsKernels } from '../../core/kernels/generated/json-records.ts';
import { nestColumns } from '../binary/nest.ts';
import { ColumnParser, type Spans } from '../text/column-parser.ts';
import { Members, UNWANTED } from './members.ts';
import type { JsonOptions } from './options.ts';

export interface ColumnContext {
  readonly arena: Arena;
  readonly zone: TimeZone;
  readonly options: JsonOptions;
  readonly isDeclared: boolean;
  /** The error for the text between two addresses, which is not of `type`. */
  misfit(start: number, end: number, type: DataType): Error;
}

/** Turns the spans of `count` JSON values into a column. */
export type ColumnReader = (spans: number, count: number) => FlatColumn;

type Refuse = (values: Spans, row: number) => Error;
type ValuesReader = (values: Spans) => FlatColumn;

const QUOTE = 0x22;

/** Finds a key's field. A declared schema may spell it in another letter case. */
export function fieldFinder(fields: Schema, isDeclared: boolean): (key: string) => number | undefined {
  const exact = new Map(fields.map(({ name }, i) => [name, i]));
  const folded = new Map(isDeclared ? fields.map(({ name }, i) => [foldName(name), i]) : []);
  return (key) => exact.get(key) ?? folded.get(foldName(key));
}

const validOf = ({ hasNulls, valid, count }: Spans, { heap }: Arena): Uint8Array | undefined =>
  hasNulls ? new Uint8Array(heap.buffer, valid, count) : undefined;

function spansAt(address: number, count: number, valid: number, size: number, { heap }: Arena): Spans {
  const edge = (index: number): number => heap.view.getUint32(address + 4 * index, true);
  return {
    address,
    count,
    valid,
    size,
    hasNulls: heap.bytes.subarray(valid, valid + count).includes(0),
    textAt: (row) => (heap.bytes[valid + row] ? heap.bytes.toString('utf8', edge(2 * row), edge(2 * row + 1)) : null),
  };
}

function scalarReader(
  type: DataType,
  { arena, zone, options, isDeclared }: ColumnContext,
  refuse: Refuse,
): ValuesReader {
  const pattern =
    type.kind === 'date' ? options.dateFormat : type.kind.startsWith('timestamp') ? options.timestampFormat : undefined;
  const parser = new ColumnParser({ type, isDeclared, ...(pattern !== undefined && { pattern }) }, zone, arena);
  const [texts, scratch] = [new Region(arena), new Region(arena)];
  return (values) => {
    const { address, count, valid, size } = values;
    const misfit = (row: number): never => {
      throw refuse(values, row);
    };
    // A guessed number is never a string, but a declared one may be.
    if (!isDeclared && type.kind !== 'string') return parser.read(values, misfit);
    jsonRecordsKernels().unquote(address, count, texts.reserve(8 * count), scratch.reserve(size));
    return parser.read(spansAt(texts.address, count, valid, size, arena), misfit);
  };
}

function booleanReader(arena: Arena, refuse: Refuse): ValuesReader {
  const flags = new Region(arena);
  return (values) => {
    const done = jsonRecordsKernels().readBooleans(values.address, values.count, flags.reserve(values.count));
    if (done < values.count) throw refuse(values, done);
    return {
      storage: 'i8',
      values: new Int8Array(arena.heap.buffer, flags.address, done),
      valid: validOf(values, arena),
    };
  };
}

function structReader(fields: Schema, context: ColumnContext, refuse: Refuse): ValuesReader {
  const members = new Members(fields.length, context.arena);
  const readers = fields.map(({ type }) => partReader(type, context));
  const find = fieldFinder(fields, context.isDeclared);
  return (values) => {
    const { address, count } = values;
    const splitFrom = (row: number): number => jsonRecordsKernels().splitObjects(members.address, address, row, count);
    members.reserve(count);
    for (let row = splitFrom(0); row < count; row = splitFrom(row)) {
      const slotOf = (key: string): number => {
        if (!context.isDeclared && find(key) === undefined) throw refuse(values, row);
        return find(key) ?? UNWANTED;
      };
      if (!members.learnKey(slotOf)) throw refuse(values, row);
    }
    const parts = readers.map((read, slot) => read(members.spansOf(slot), count));
    return nestColumns(count, parts, validOf(values, context.arena));
  };
}

/** Reads arrays or, with a type of `key`, maps. */
function listReader(
  { key, value }: Partial<MapType> & Pick<MapType, 'value'>,
  context: ColumnContext,
  refuse: Refuse,
): ValuesReader {
  const { arena } = context;
  const [offsets, elements, keys] = range(3).map(() => new Region(arena));
  const [readKeys, readElements] = [key && partReader(key, context), partReader(value, context)];
  return (values) => {
    const { address, count, size } = values;
    // An element and its comma take two bytes or more.
    const room = 4 * size;
    const done = jsonRecordsKernels().splitElements(
      address,
      count,
      offsets.reserve(4 * count + 4),
      elements.reserve(room),
      key ? keys.reserve(room) : 0,
    );
    if (done < count) throw refuse(values, done);
    const ranges = new Int32Array(arena.heap.buffer, offsets.address, count + 1);
    const items = readElements(elements.address, ranges[count]);
    return nestColumns(
      count,
      readKeys ? [readKeys(keys.address, ranges[count]), items] : [items],
      validOf(values, arena),
      ranges,
    );
  };
}

function valuesReader(type: DataType, context: ColumnContext, refuse: Refuse): ValuesReader {
  switch (type.kind) {
    case 'void':
      return (values) => {
        const row = context.arena.heap.bytes.subarray(values.valid, values.valid + values.count).indexOf(1);
        if (row >= 0) throw refuse(values, row);
        return columnOf(Text, new Array(values.count).fill(null));
      };
    case 'boolean':
      return booleanReader(context.arena, refuse);
    case 'binary':
      return (values) => {
        const decode = (text: string | null, row: number): Uint8Array | null => {
          if (text !== null && (text.charCodeAt(0) !== QUOTE || /[^\w+/=-]/.test(JSON.parse(text))))
            throw refuse(values, row);
          return text === null ? null : Buffer.from(JSON.parse(text), 'base64');
        };
        return columnOf(type, range(values.count).map(values.textAt).map(decode));
      };
    case 'struct':
      return structReader(type.fields, context, refuse);
    case 'array':
      return listReader({ value: type.element }, context, refuse);
    case 'map':
      return listReader(type, context, refuse);
    default:
      return scalarReader(type, context, refuse);
  }
}

export function columnReader(type: DataType, context: ColumnContext): ColumnReader {
  const { arena } = context;
  const valid = new Region(arena);
  const read = valuesReader(type, context, ({ address }, row) => {
    const [start, end] = new Uint32Array(arena.heap.buffer, address + 8 * row, 2);
    return context.misfit(start, end, type);
  });
  return (spans, count) => {
    const size = jsonRecordsKernels().markPresent(spans, count, valid.reserve(count));
    return read(spansAt(spans, count, valid.address, size, arena));
  };
}

/** Inside a nested value, a number has the width of its type. */
function partReader(type: DataType, context: ColumnContext): ColumnReader {
  const read = columnReader(type, context);
  if (type.kind === 'void' || isNested(type)) return read;
  return (spans, count) => {
    const column = read(spans, count);
    return column.storage === storageOf(type) ? column : columnOf(type, range(count).map(valueReader(column, type)));
  };
}
