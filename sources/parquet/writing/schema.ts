import type { DataType, DecimalType, Schema, TypeKind } from '../../../core/connector/index.ts';
import type { SchemaElement } from './footer-types.ts';

type Physical = Omit<SchemaElement, 'name'>;

/** A primitive column of the file. */
export interface Leaf {
  readonly path: readonly string[];
  readonly type: DataType;
  readonly physical: NonNullable<SchemaElement['type']>;
  /** Its highest levels. */
  readonly definition: number;
  readonly repetition: number;
}

const timestamp = (isAdjustedToUTC: boolean): Physical => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit: 'MICROS' },
});

const PRIMITIVES: Partial<Record<TypeKind, Physical>> = {
  void: { type: 'INT32' },
  boolean: { type: 'BOOLEAN' },
  tinyint: { type: 'INT32', converted_type: 'INT_8' },
  smallint: { type: 'INT32', converted_type: 'INT_16' },
  int: { type: 'INT32' },
  bigint: { type: 'INT64' },
  float: { type: 'FLOAT' },
  double: { type: 'DOUBLE' },
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  binary: { type: 'BYTE_ARRAY' },
  date: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
  timestamp: { ...timestamp(true), converted_type: 'TIMESTAMP_MICROS' },
  timestamp_ntz: timestamp(false),
};

function decimalElement({ precision, scale }: DecimalType): Physical {
  const stored: Physical =
    precision > 18 ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 } : { type: precision > 9 ? 'INT64' : 'INT32' };
  return {
    ...stored,
    converted_type: 'DECIMAL',
    precision,
    scale,
    logical_type: { type: 'DECIMAL', precision, scale },
  };
}

/** The file's schema, and the leaves of each column. As in Spark, all but a map's keys may be NULL. */
export function layOut(schema: Schema): { elements: SchemaElement[]; columns: Leaf[][] } {
  const elements: SchemaElement[] = [{ name: 'schema', num_children: schema.length }];

  function add(type: DataType, path: string[], outer: number, repetition: number, isKey = false): Leaf[] {
    const own = { name: path[path.length - 1], repetition_type: isKey ? 'REQUIRED' : 'OPTIONAL' } as const;
    const definition = outer + Number(!isKey);
    if (type.kind === 'struct') {
      elements.push({ ...own, num_children: type.fields.length });
      return type.fields.flatMap((field) => add(field.type, [...path, field.name], definition, repetition));
    }
    if (type.kind === 'array' || type.kind === 'map') {
      const [annotation, group] = type.kind === 'array' ? (['LIST', 'list'] as const) : (['MAP', 'key_value'] as const);
      const parts = Object.entries(
        type.kind === 'array' ? { element: type.element } : { key: type.key, value: type.value },
      );
      elements.push(
        { ...own, num_children: 1, converted_type: annotation, logical_type: { type: annotation } },
        { name: group, repetition_type: 'REPEATED', num_children: parts.length },
      );
      return parts.flatMap(([name, part]) =>
        add(part, [...path, group, name], definition + 1, repetition + 1, name === 'key'),
      );
    }
    const element = type.kind === 'decimal' ? decimalElement(type) : (PRIMITIVES[type.kind] as Physical);
    elements.push({ ...own, ...element });
    return [{ path, type, physical: element.type as Leaf['physical'], definition, repetition }];
  }

  return { elements, columns: schema.map(({ name, type }) => add(type, [name], 0, 0)) };
}
