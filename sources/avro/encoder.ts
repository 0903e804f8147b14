/** Avro's container file. Values are encoded from their exact forms, since avsc holds longs as doubles. */
import { deflateRawSync } from 'node:zlib';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import {
  type DataType,
  defineError,
  type MapEntries,
  quoteName,
  type Schema,
  type TypeKind,
  type Value,
  valueReader,
} from '../../core/connector/index.ts';
import { type Encoder, type Encoding, isInterval, NO_BYTES, refuseTypes } from '../writing/encoder.ts';

type Put<T = Value> = (out: ByteWriter, value: T) => void;

/** An Avro type, and how to write a value of it. */
interface Mapping {
  readonly schema: unknown;
  readonly put: Put;
}

const MAGIC = Buffer.from('Obj\x01');

const invalidName = defineError(
  'INVALID_COLUMN_NAME_AS_PATH',
  (p: { name: string }) =>
    `Avro names have only letters, digits and underscores, unlike ${quoteName(p.name)}. Rename it.`,
);

const putNumber: Put<number | bigint> = (out, value) => out.appendZigZag(value);
const putBytes: Put<Uint8Array> = (out, bytes) => {
  putNumber(out, bytes.length);
  out.appendBytes(bytes);
};
const putText: Put<string> = (out, text) => putBytes(out, Buffer.from(text));

/** Big-endian two's complement. */
const putDecimal: Put<bigint> = (out, value) => {
  const size = ((value < 0n ? ~value : value).toString(2).length >> 3) + 1;
  putNumber(out, size);
  for (let i = size - 1; i >= 0; i--) out.appendUint8(Number((value >> BigInt(8 * i)) & 0xffn));
};

/** Arrays and maps are one block of items, and then an empty one. */
const putItems =
  <Item>(putItem: Put<Item>): Put<readonly Item[]> =>
  (out, items) => {
    if (items.length > 0) putNumber(out, items.length);
    for (const item of items) putItem(out, item);
    putNumber(out, 0);
  };

const mapping = <T>(schema: unknown, put: Put<T>): Mapping => ({ schema, put: put as Put });

const PRIMITIVES: Partial<Record<TypeKind, Mapping>> = {
  boolean: mapping<boolean>('boolean', (out, value) => out.appendUint8(Number(value))),
  tinyint: mapping('int', putNumber),
  smallint: mapping('int', putNumber),
  int: mapping('int', putNumber),
  bigint: mapping('long', putNumber),
  float: mapping<number>('float', (out, value) => out.appendFloat32(value)),
  double: mapping<number>('double', (out, value) => out.appendFloat64(value)),
  string: mapping('string', putText),
  binary: mapping('bytes', putBytes),
  date: mapping({ type: 'int', logicalType: 'date' }, putNumber),
  timestamp: mapping({ type: 'long', logicalType: 'timestamp-micros' }, putNumber),
  timestamp_ntz: mapping({ type: 'long', logicalType: 'local-timestamp-micros' }, putNumber),
};

/** `path` names the records within, which must all differ. */
function presentMapping(type: DataType, path: string): Mapping {
  switch (type.kind) {
    case 'decimal':
      return mapping(
        { type: 'bytes', logicalType: 'decimal', precision: type.precision, scale: type.scale },
        putDecimal,
      );
    case 'struct':
      return recordMapping(type.fields, path);
    case 'array': {
      const { schema, put } = nullableMapping(type.element, path);
      return mapping({ type: 'array', items: schema }, putItems(put));
    }
    case 'map': {
      const { schema, put } = nullableMapping(type.value, path);
      const putEntry: Put<MapEntries[number]> = (out, [key, value]) => {
        putText(out, key as string);
        put(out, value);
      };
      return mapping({ type: 'map', values: schema }, putItems(putEntry));
    }
    default:
      return PRIMITIVES[type.kind] as Mapping;
  }
}

function nullableMapping(type: DataType, path: string): Mapping {
  if (type.kind === 'void') return mapping('null', () => {});
  const { schema, put } = presentMapping(type, path);
  return mapping<Value>(['null', schema], (out, value) => {
    putNumber(out, Number(value !== null));
    if (value !== null) put(out, value);
  });
}

function recordMapping(fields: Schema, path: string): Mapping {
  const parts = fields.map(({ name, type }, i) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw invalidName({ name });
    return { name, ...nullableMapping(type, `${path}_${i}`) };
  });
  const record = { type: 'record', name: path, fields: parts.map(({ name, schema }) => ({ name, type: schema })) };
  return mapping<Value[]>(record, (out, values) => {
    for (let i = 0; i < parts.length; i++) parts[i].put(out, values[i]);
  });
}

function bytesFrom(fill: (out: ByteWriter) => void): Uint8Array {
  const out = new ByteWriter();
  fill(out);
  return out.getBytes();
}

export function encoderFor({ schema, options, id }: Encoding): Encoder<null> {
  refuseTypes('Avro', schema, (type) => isInterval(type) || (type.kind === 'map' && type.key.kind !== 'string'));
  const record = recordMapping(schema, 'row');
  const isDeflated = options.compression !== 'none';
  const metadata = [
    ['avro.schema', JSON.stringify(record.schema)],
    ['avro.codec', isDeflated ? 'deflate' : 'null'],
  ];
  const putMetadata = putItems<string[]>((out, entry) => {
    for (const text of entry) putText(out, text);
  });
  const sync = Buffer.from(id.replaceAll('-', ''), 'hex');
  return {
    header: () => Buffer.concat([MAGIC, bytesFrom((out) => putMetadata(out, metadata)), sync]),
    encode({ rowCount, column }) {
      const readers = schema.map(({ type }, i) => valueReader(column(i), type));
      const rows = bytesFrom((out) => {
        for (let row = 0; row < rowCount; row++)
          record.put(
            out,
            readers.map((read) => read(row)),
          );
      });
      const block = bytesFrom((out) => {
        putNumber(out, rowCount);
        putBytes(out, isDeflated ? deflateRawSync(rows, { level: 1 }) : rows);
      });
      return { parts: [block, sync], note: null };
    },
    footer: () => NO_BYTES,
  };
}
