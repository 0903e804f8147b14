import { isDate, isMap, isUint8Array } from 'node:util/types';
import { defineError } from '../errors.ts';
import { quoteName } from '../names.ts';
import { STORAGE_BOUNDS } from '../storage.ts';
import {
  arrayOf,
  Binary,
  Bool,
  type DataType,
  Double,
  decimal,
  Long,
  MAX_PRECISION,
  mapOf,
  type Schema,
  structOf,
  Text,
  Timestamp,
  Void,
} from '../types.ts';
import { describeValue, propertyOf } from './from-js.ts';

const cannotInfer = defineError(
  'CANNOT_INFER_TYPE',
  (p: { name: string; values: string[] }) =>
    `No SQL type holds ${p.values.join(' and ')}, found in ${quoteName(p.name)}. Convert the values, or give a schema.`,
);

type Family = 'boolean' | 'string' | 'number' | 'date' | 'binary' | 'array' | 'map' | 'object';

function familyOf(value: unknown): Family | undefined {
  const kind = typeof value;
  if (kind === 'boolean' || kind === 'string' || kind === 'number') return kind;
  if (kind === 'bigint') return 'number';
  if (kind !== 'object') return undefined;
  if (Array.isArray(value)) return 'array';
  if (isDate(value)) return 'date';
  if (isUint8Array(value)) return 'binary';
  if (isMap(value)) return 'map';
  // Sets, promises and their like keep their contents outside their properties, where a struct would lose them.
  return Symbol.toStringTag in (value as object) ? undefined : 'object';
}

/** The type that holds every one of `values` without loss. `name` says where they are, for errors. */
export function inferType(values: readonly unknown[], name: string): DataType {
  const present = values.filter((value) => value !== null && value !== undefined);
  if (present.length === 0) return Void;
  const family = familyOf(present[0]);
  if (!family) throw cannotInfer({ name, values: [describeValue(present[0])] });
  const stranger = present.find((value) => familyOf(value) !== family);
  if (stranger !== undefined) throw cannotInfer({ name, values: [present[0], stranger].map(describeValue) });
  switch (family) {
    case 'number':
      return inferNumberType(present as (number | bigint)[], name);
    case 'array':
      return arrayOf(inferType((present as unknown[][]).flat(), `${name}[]`));
    case 'map': {
      const entries = (present as Map<unknown, unknown>[]).flatMap((map) => [...map]);
      const [key, value] = [0, 1].map((side) =>
        inferType(
          entries.map((entry) => entry[side]),
          `${name}[]`,
        ),
      );
      return mapOf(key, value);
    }
    case 'object':
      return structOf(inferSchema(present as object[], `${name}.`));
    default:
      return { boolean: Bool, string: Text, date: Timestamp, binary: Binary }[family];
  }
}

function inferNumberType(values: readonly (number | bigint)[], name: string): DataType {
  const inexact = values.find((value) => typeof value === 'number' && !Number.isSafeInteger(value));
  const big = values.find((value) => typeof value === 'bigint');
  if (inexact !== undefined && big !== undefined)
    throw cannotInfer({ name, values: [inexact, big].map(describeValue) });
  if (inexact !== undefined) return Double;
  const { min, max } = STORAGE_BOUNDS.i64;
  return big === undefined || values.every((value) => value >= min && value <= max) ? Long : decimal(MAX_PRECISION, 0);
}

/** A column for each property that any of the objects has, in the order of first appearance. */
export function inferSchema(objects: readonly object[], prefix = ''): Schema {
  const names = new Set<string>();
  for (const object of objects) for (const name of Object.keys(object)) names.add(name);
  return [...names].map((name) => {
    const values = objects.map((object) => propertyOf(object, name));
    const nullable = values.some((value) => value === null || value === undefined);
    return { name, type: inferType(values, prefix + name), nullable };
  });
}
