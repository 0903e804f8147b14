/** Arrow's IPC file format. Our columns are nearly its buffers, so the library encodes only the metadata. */
import * as arrow from 'apache-arrow';
import { FileBlock, Footer } from 'apache-arrow/ipc/metadata/file';
import { BufferRegion, FieldNode, Message, RecordBatch } from 'apache-arrow/ipc/metadata/message';
import {
  alignUp,
  columnOf,
  type DataType,
  type FixedColumn,
  type FixedStorage,
  type FlatColumn,
  innerTypes,
  isNested,
  lengthOf,
  range,
  schemaOf,
  storageOf,
  structOf,
  type TypeKind,
  type Value,
  valueReader,
  WIDTH,
} from '../../core/connector/index.ts';
import { type Encoder, type Encoding, flatten, refuseTypes } from '../writing/encoder.ts';
import { CONTINUATION, MAGIC } from './messages.ts';

const PRIMITIVES: Partial<Record<TypeKind, arrow.DataType>> = {
  void: new arrow.Null(),
  boolean: new arrow.Bool(),
  tinyint: new arrow.Int8(),
  smallint: new arrow.Int16(),
  int: new arrow.Int32(),
  bigint: new arrow.Int64(),
  float: new arrow.Float32(),
  double: new arrow.Float64(),
  string: new arrow.Utf8(),
  binary: new arrow.Binary(),
  date: new arrow.DateDay(),
  timestamp: new arrow.TimestampMicrosecond('UTC'),
  timestamp_ntz: new arrow.TimestampMicrosecond(),
  year_month: new arrow.IntervalYearMonth(),
  day_time: new arrow.DurationMicrosecond(),
};

const fieldOf = (name: string, type: DataType, nullable = true): arrow.Field =>
  new arrow.Field(name, arrowType(type), nullable);

function arrowType(type: DataType): arrow.DataType {
  switch (type.kind) {
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'array':
      return new arrow.List(fieldOf('item', type.element));
    case 'struct':
      return new arrow.Struct(type.fields.map((field) => fieldOf(field.name, field.type)));
    case 'map': {
      const entry = new arrow.Struct([fieldOf('key', type.key, false), fieldOf('value', type.value)]);
      return new arrow.Map_(new arrow.Field('entries', entry, false));
    }
    default:
      return PRIMITIVES[type.kind] as arrow.DataType;
  }
}

const asBytes = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);
const paddingAfter = ({ length }: Uint8Array): Uint8Array => new Uint8Array(alignUp(length, 8) - length);

function bitmapOf(flags: ArrayLike<number | bigint>): Uint8Array {
  const bits = new Uint8Array(Math.ceil(flags.length / 8));
  for (let i = 0; i < flags.length; i++) if (flags[i]) bits[i >> 3] |= 1 << (i & 7);
  return bits;
}

/** The values at the width of `storage`, with zeros for NULLs. */
function widened(column: FixedColumn, storage: FixedStorage): Uint8Array {
  const [count, from, to] = [lengthOf(column), WIDTH[column.storage], WIDTH[storage]];
  const [source, bytes] = [asBytes(column.values), new Uint8Array(count * to)];
  if (from === to) bytes.set(source);
  for (let row = 0; from !== to && row < count; row++) {
    const sign = source[(row + 1) * from - 1] < 0x80 ? 0 : 0xff;
    for (let i = 0; i < to; i++) bytes[row * to + i] = i < from ? source[row * from + i] : sign;
  }
  for (let row = 0; column.valid && row < count; row++) if (!column.valid[row]) bytes.fill(0, row * to, (row + 1) * to);
  return bytes;
}

/** The nodes and buffers of a record batch, depth first. */
class Body {
  readonly nodes: FieldNode[] = [];
  readonly regions: BufferRegion[] = [];
  readonly parts: Uint8Array[] = [];
  size = 0;

  addColumn(type: DataType, column: FlatColumn): void {
    const count = lengthOf(column);
    if (isNested(type)) {
      this.addValues(type, range(count).map(valueReader(column, type)));
    } else if (type.kind === 'void') {
      this.nodes.push(new FieldNode(count, count));
    } else if (column.storage === 'bytes') {
      this.addNode(count, column.valid);
      this.addBuffer(column.offsets);
      this.addBuffer(column.bytes.subarray(0, column.offsets[count]));
    } else {
      const storage = type.kind === 'decimal' ? 'i128' : (storageOf(type) as FixedStorage);
      this.addNode(count, column.valid);
      this.addBuffer(type.kind === 'boolean' ? bitmapOf(column.values) : widened(column, storage));
    }
  }

  private addValues(type: DataType, values: readonly Value[]): void {
    if (!isNested(type)) {
      this.addColumn(type, columnOf(type, values));
      return;
    }
    const lists = values as readonly (readonly Value[] | null)[];
    this.addNode(
      lists.length,
      Uint8Array.from(lists, (list) => Number(list !== null)),
    );
    if (type.kind === 'struct') {
      for (const [i, part] of innerTypes(type).entries())
        this.addValues(
          part,
          lists.map((parts) => parts?.[i] ?? null),
        );
      return;
    }
    const offsets = new Int32Array(lists.length + 1);
    for (const [row, list] of lists.entries()) offsets[row + 1] = offsets[row] + (list?.length ?? 0);
    this.addBuffer(offsets);
    const element = type.kind === 'array' ? type.element : structOf(schemaOf({ key: type.key, value: type.value }));
    this.addValues(
      element,
      lists.flatMap((list) => list ?? []),
    );
  }

  private addNode(count: number, valid: Uint8Array = new Uint8Array()): void {
    this.nodes.push(
      new FieldNode(
        count,
        valid.reduce((nulls, flag) => nulls + 1 - flag, 0),
      ),
    );
    this.addBuffer(bitmapOf(valid));
  }

  private addBuffer(view: ArrayBufferView): void {
    const bytes = asBytes(view);
    this.regions.push(new BufferRegion(this.size, bytes.length));
    this.parts.push(bytes, paddingAfter(bytes));
    this.size += alignUp(bytes.length, 8);
  }
}

const int32s = (...values: number[]): Uint8Array => asBytes(Int32Array.from(values));

function framed(message: Message): Uint8Array {
  const bytes = Message.encode(message);
  return Buffer.concat([int32s(CONTINUATION, alignUp(bytes.length, 8)), bytes, paddingAfter(bytes)]);
}

/** The note of a piece is the size of its metadata. */
export function encoderFor({ schema }: Encoding): Encoder<number> {
  refuseTypes('Arrow', schema, ({ kind }) => kind === 'interval');
  const fields = new arrow.Schema(schema.map(({ name, type }) => fieldOf(name, type)));
  return {
    header: () => Buffer.concat([MAGIC, paddingAfter(MAGIC), framed(Message.from(fields))]),
    encode(batch) {
      const body = new Body();
      for (const [i, { type }] of schema.entries()) body.addColumn(type, flatten(batch.column(i)));
      const metadata = framed(Message.from(new RecordBatch(batch.rowCount, body.nodes, body.regions, null), body.size));
      return { parts: [metadata, ...body.parts], note: metadata.length };
    },
    footer(pieces) {
      const blocks = pieces.map(({ offset, size, note }) => new FileBlock(note, size - note, offset));
      const footer = Footer.encode(new Footer(fields, arrow.MetadataVersion.V5, blocks, []));
      return Buffer.concat([int32s(CONTINUATION, 0), footer, int32s(footer.length), MAGIC]);
    },
  };
}
