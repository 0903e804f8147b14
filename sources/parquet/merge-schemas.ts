import {
  type DataType,
  type Field,
  foldName,
  isFloating,
  isIntegral,
  type Schema,
  sameType,
  sqlTypeName,
} from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import { conflictingTypes } from './errors.ts';

interface Footer {
  readonly file: DataFile;
  /** By folded name. */
  readonly columns: ReadonlyMap<string, Pick<Field, 'name' | 'type'>>;
}

const BY_WIDTH = ['tinyint', 'smallint', 'int', 'bigint', 'float', 'double'];

/** Whether every value of `narrow` is, as it stands, a value of `wide`. */
function fits(narrow: DataType, wide: DataType): boolean {
  if (narrow.kind === 'decimal' && wide.kind === 'decimal') {
    return narrow.scale === wide.scale && narrow.precision <= wide.precision;
  }
  const areAlike = (isIntegral(narrow) && isIntegral(wide)) || (isFloating(narrow) && isFloating(wide));
  return areAlike ? BY_WIDTH.indexOf(narrow.kind) <= BY_WIDTH.indexOf(wide.kind) : sameType(narrow, wide);
}

/** Every column of any file, by name, with the widest of its types. */
export function mergeSchemas(footers: readonly Footer[]): Schema {
  const fields = new Map<string, Field>();
  for (const { columns } of footers) {
    for (const [key, { name, type }] of columns) {
      const known = fields.get(key);
      if (!known || fits(known.type, type)) fields.set(key, { name: known?.name ?? name, type, nullable: true });
    }
  }
  return [...fields.values()];
}

export function checkReadableAs({ file, columns }: Footer, schema: Schema): void {
  for (const { name, type } of schema) {
    const found = columns.get(foldName(name))?.type;
    if (found && !fits(found, type)) {
      throw conflictingTypes({ path: file.path, column: name, found: sqlTypeName(found), expected: sqlTypeName(type) });
    }
  }
}
