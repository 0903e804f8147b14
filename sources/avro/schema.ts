import { Binary, limitExceeded } from '../../core/connector/index.ts';
import { checkDepth } from '../binary/nest.ts';
import { check } from '../files/errors.ts';
import {
  arrayDecoder,
  bytesAs,
  type Decoder,
  decimalDecoder,
  enumDecoder,
  LOGICAL_TYPES,
  mapDecoder,
  PRIMITIVES,
  recordDecoder,
  unionDecoder,
} from './decoders.ts';

type AvroType = string | AvroType[] | Definition;

interface Definition {
  readonly type: AvroType;
  readonly name?: string;
  readonly namespace?: string;
  readonly logicalType?: string;
  readonly precision?: number;
  readonly scale?: number;
  readonly size?: number;
  readonly symbols?: string[];
  readonly items?: AvroType;
  readonly values?: AvroType;
  readonly fields?: { readonly name: string; readonly type: AvroType }[];
}

export interface AvroColumn {
  readonly name: string;
  readonly decoder: Decoder;
}

/** Types that name earlier ones can double at each step. */
const MAX_PARTS = 100_000;

const fullName = (name: string, namespace: string): string =>
  name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;

/** The fields of a file's records. If its values are not records, they are one column, `value`. */
export function columnsOf(schemaText: string): AvroColumn[] {
  const named = new Map<string, Definition>();
  const open = new Set<Definition>();
  let parts = 0;

  /** Gives the namespace of what lies within. */
  function define(definition: Definition, around: string): string {
    if (definition.name === undefined) return around;
    const name = fullName(definition.name, definition.namespace ?? around);
    if (!named.has(name)) named.set(name, { ...definition, name, namespace: '' });
    return name.slice(0, Math.max(name.lastIndexOf('.'), 0));
  }

  function fieldsOf(record: Definition, namespace: string, depth: number): AvroColumn[] {
    check(!open.has(record), `its type ${record.name} holds itself, which a table cannot`);
    open.add(record);
    const fields = (record.fields ?? []).map(({ name, type }) => ({
      name: String(name),
      decoder: decoderOf(type, namespace, depth + 1),
    }));
    open.delete(record);
    return fields;
  }

  function decoderOf(written: AvroType | undefined, around: string, depth: number): Decoder {
    checkDepth(depth);
    if (++parts > MAX_PARTS) throw limitExceeded({ what: 'The number of parts in an Avro schema', limit: MAX_PARTS });
    if (Array.isArray(written)) return unionDecoder(written.map((branch) => decoderOf(branch, around, depth + 1)));
    check(written, 'its schema is damaged');
    if (typeof written === 'string') {
      return (
        PRIMITIVES.get(written) ?? decoderOf(named.get(fullName(written, around)) ?? named.get(written), around, depth)
      );
    }
    const { type, logicalType, size } = written;
    const namespace = define(written, around);
    if (logicalType === 'decimal' && (type === 'bytes' || type === 'fixed')) {
      return decimalDecoder(
        Math.trunc(written.precision ?? 0),
        Math.trunc(written.scale ?? 0),
        type === 'fixed' ? size : undefined,
      );
    }
    switch (type) {
      case 'record':
      case 'error': {
        const fields = fieldsOf(written, namespace, depth);
        return recordDecoder(
          fields.map(({ name }) => name),
          fields.map(({ decoder }) => decoder),
        );
      }
      case 'enum':
        return enumDecoder(written.symbols ?? []);
      case 'fixed':
        check(Number.isInteger(size), 'its schema is damaged');
        return bytesAs(Binary, size);
      case 'array':
        return arrayDecoder(decoderOf(written.items, around, depth + 1));
      case 'map':
        return mapDecoder(decoderOf(written.values, around, depth + 1));
      default:
        return LOGICAL_TYPES.get(`${type} ${logicalType}`) ?? decoderOf(type, around, depth + 1);
    }
  }

  const root: Definition = JSON.parse(schemaText);
  return root.type === 'record'
    ? fieldsOf(root, define(root, ''), 0)
    : [{ name: 'value', decoder: decoderOf(root, '', 0) }];
}
