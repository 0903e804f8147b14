import {
  arrayOf,
  type DataType,
  type Field,
  foldName,
  isFloating,
  isIntegral,
  mapOf,
  type Schema,
  sameType,
  sqlTypeName,
  structOf,
} from '../../core/connector/index.ts';
import type { DataFile } from './data-file.ts';
import { conflictingTypes } from './errors.ts';

interface Footer {
  readonly file: DataFile;
  /** By folded name. */
  readonly columns: ReadonlyMap<string, Pick<Field, 'name' | 'type'>>;
}

const BY_WIDTH = ['tinyint', 'smallint', 'int', 'bigint', 'float', 'double'];

/** Whether every value of `narrow` is a value of `wide`. A struct's fields go by name, like a file's columns. */
function fits(narrow: DataType, wide: DataType): boolean {
  if (narrow.kind === 'array' && wide.kind === 'array') return fits(narrow.element, wide.element);
  if (narrow.kind === 'map' && wide.kind === 'map') return fits(narrow.key, wide.key) && fits(narrow.value, wide.value);
  if (narrow.kind === 'struct' && wide.kind === 'struct') {
    const wanted = new Map(wide.fields.map(({ name, type }) => [foldName(name), type]));
    return (
      sameType(narrow, wide) || narrow.fields.every(({ name, type }) => fits(type, wanted.get(foldName(name)) ?? type))
    );
  }
  if (narrow.kind === 'decimal' && wide.kind === 'decimal') {
    return narrow.scale === wide.scale && narrow.precision <= wide.precision;
  }
  const areAlike = (isIntegral(narrow) && isIntegral(wide)) || (isFloating(narrow) && isFloating(wide));
  return areAlike ? BY_WIDTH.indexOf(narrow.kind) <= BY_WIDTH.indexOf(wide.kind) : sameType(narrow, wide);
}

/** Where two types conflict, the first stands, and `checkReadableAs` names the file with the other. */
function widest(a: DataType, b: DataType): DataType {
  if (sameType(a, b)) return a;
  if (a.kind === 'array' && b.kind === 'array') return arrayOf(widest(a.element, b.element));
  if (a.kind === 'map' && b.kind === 'map') return mapOf(widest(a.key, b.key), widest(a.value, b.value));
  if (a.kind === 'struct' && b.kind === 'struct') return structOf(mergeFields([...a.fields, ...b.fields]));
  return fits(a, b) ? b : a;
}

function mergeFields(all: readonly Pick<Field, 'name' | 'type'>[]): Schema {
  const fields = new Map<string, Field>();
  for (const { name, type } of all) {
    const known = fields.get(foldName(name)) ?? { name, type };
    fields.set(foldName(name), { name: known.name, type: widest(known.type, type), nullable: true });
  }
  return [...fields.values()];
}

/** Every column of any file, by name, with the widest of its types. */
export const mergeSchemas = (footers: readonly Footer[]): Schema =>
  mergeFields(footers.flatMap(({ columns }) => [...columns.values()]));

export function checkReadableAs({ file, columns }: Footer, schema: Schema): void {
  for (const { name, type } of schema) {
    const found = columns.get(foldName(name))?.type;
    if (found && !fits(found, type)) {
      throw conflictingTypes({ path: file.path, column: name, found: sqlTypeName(found), expected: sqlTypeName(type) });
    }
  }
}
