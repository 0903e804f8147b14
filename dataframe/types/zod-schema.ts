/** A zod object as a table schema. Only its definition is read, so zod itself is never loaded. */
import type { $ZodObject, $ZodType, $ZodTypes } from 'zod/v4/core';
import { parseDataType, parseSchema } from '../../catalyst/parser/parse.ts';
import type { SchemaLike } from '../../core/connector/rows.ts';
import { invalidArgument, unsupported } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import {
  arrayOf,
  Binary,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  type Field,
  Float,
  Int,
  mapOf,
  type Schema,
  structOf,
  Text,
  Timestamp,
  Void,
} from '../../core/types.ts';
import { inferType } from '../../core/values/infer-type.ts';
import { declaredLong } from '../../core/values/to-js.ts';
import type { Interval, JsNumber, TypeOfValue } from './sql-types.ts';

export type ZodTable = $ZodObject;

export type { SchemaLike };

type TypeOfDefinition<Definition> = Definition extends { type: 'optional' | 'nullable'; innerType: infer Inner }
  ? TypeOfZod<Inner> | null
  : Definition extends { type: 'string'; format: 'date' }
    ? 'date'
    : Definition extends { type: 'string'; format: infer Format extends SqlFormat }
      ? TypeOfFormat<Format>
      : Definition extends { type: infer Kind extends keyof ScalarTypes }
        ? ScalarTypes[Kind]
        : Definition extends { type: 'array'; element: infer Element }
          ? { array: TypeOfZod<Element> }
          : Definition extends { type: 'map' | 'record'; keyType: infer Key; valueType: infer Item }
            ? { map: [TypeOfZod<Key>, TypeOfZod<Item>] }
            : Definition extends { type: 'object'; shape: infer Shape }
              ? { struct: ColumnsOfShape<Shape> }
              : 'untyped';

/** `z.stringFormat` takes these names of SQL types, whose values are text in JavaScript. */
type SqlFormat = `decimal${string}` | 'timestamp_ntz' | `interval${string}`;

const SQL_FORMAT = /^(decimal|timestamp_ntz$|interval)/;

type TypeOfFormat<Format> = Format extends `decimal${string}`
  ? 'decimal'
  : Format extends `interval${string}`
    ? Interval
    : Format;

interface ScalarTypes {
  null: null;
  string: 'string';
  enum: 'string';
  boolean: 'boolean';
  number: JsNumber;
  bigint: 'int64';
  date: 'timestamp';
}

export type TypeOfZod<Z> = Z extends { _zod: { def: infer Definition; output: infer Output } }
  ? Definition extends { type: 'custom' | 'literal' }
    ? TypeOfValue<Output>
    : TypeOfDefinition<Definition>
  : never;

type ColumnsOfShape<Shape> = { -readonly [Name in keyof Shape]: TypeOfZod<Shape[Name]> } & {};

export type ColumnsOfZod<Z extends ZodTable> = ColumnsOfShape<Z['_zod']['def']['shape']>;

const NUMBER_FORMATS: Readonly<Record<string, DataType>> = {
  safeint: declaredLong('number'),
  uint32: declaredLong('number'),
  int32: Int,
  float32: Float,
};

export function typeOfZod(name: string, schema: $ZodType): DataType {
  const { def } = (schema as $ZodTypes)._zod;
  // `z.int()` has a format itself, and `z.number().int()` has one in a check.
  const parts: object[] = [def, ...(def.checks ?? []).map((check) => check._zod.def)];
  const format = String(parts.find((part) => 'format' in part)?.format);
  switch (def.type) {
    case 'optional':
    case 'nullable':
      return typeOfZod(name, def.innerType);
    case 'string':
      if (!('format' in def)) return Text;
      return format === 'date' ? CalendarDate : SQL_FORMAT.test(format) ? parseDataType(format) : Text;
    case 'enum':
      return Text;
    case 'literal':
      return inferType(def.values, quoteName(name));
    case 'null':
      return Void;
    case 'boolean':
      return Bool;
    case 'number':
      return NUMBER_FORMATS[format] ?? Double;
    case 'bigint':
      return declaredLong('bigint');
    case 'date':
      return Timestamp;
    case 'array':
      return arrayOf(typeOfZod(name, def.element));
    case 'map':
    case 'record':
      return mapOf(typeOfZod(name, def.keyType), typeOfZod(name, def.valueType));
    case 'object':
      return structOf(fieldsOf(schema as ZodTable));
    default:
      if (def.type === 'custom' && schema._zod.bag.Class === Uint8Array) return Binary;
      throw unsupported({ feature: `The zod type '${def.type}' of ${quoteName(name)}` });
  }
}

const fieldsOf = (table: ZodTable): Schema =>
  Object.entries(table._zod.def.shape).map(
    ([name, schema]): Field => ({
      name,
      type: typeOfZod(name, schema),
      nullable: ['optional', 'nullable', 'null'].includes(schema._zod.def.type),
    }),
  );

export function toSchema(schema: SchemaLike): Schema {
  if (typeof schema === 'string') return parseSchema(schema);
  if (Array.isArray(schema)) return schema;
  const table = schema as ZodTable | undefined;
  if (table?._zod?.def.type === 'object') return fieldsOf(table);
  throw invalidArgument({
    detail: "A schema is a zod 4 object that describes one row, as `z.object({ id: z.int() })`, or text, as `'id INT'`",
  });
}
