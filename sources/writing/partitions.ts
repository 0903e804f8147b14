/** Hive's layout, in which a row's folder gives some of its columns: `year=2025/city=Oslo`. */
import {
  type Batch,
  closestName,
  defineError,
  type Field,
  formatValue,
  getOrCreate,
  invalidArgument,
  isNested,
  quoteName,
  range,
  type Schema,
  sameName,
  sqlTypeName,
  suggestion,
  type TimeZone,
  type Value,
  valueReader,
} from '../../core/connector/index.ts';
import { takeRows } from './encoder.ts';

const NULL_NAME = '__HIVE_DEFAULT_PARTITION__';

const unknownColumn = defineError(
  'PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA',
  (p: { name: string; nearest: string | undefined }) =>
    `There is no column ${quoteName(p.name)} to partition by.${suggestion(p.nearest)}`,
);

const unfitColumn = defineError(
  'INVALID_PARTITION_COLUMN_DATA_TYPE',
  (p: { name: string; type: string }) => `${quoteName(p.name)} is ${p.type}, which cannot be the name of a folder.`,
);

const escapeByte = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

/** Escapes what a path, a glob or another system gives a meaning to. */
const escapeText = (text: string): string => text.replace(/[^ -~\u0080-\uffff]|["#%'*/:<=>?[\\\]^{|}]/g, escapeByte);

/** Readers pass over folders that start with a dot or an underscore. */
export const folderKey = (name: string): string => escapeText(name).replace(/^[._]/, escapeByte);

function folderOf({ name, type }: Field, value: Value, zone: TimeZone): string {
  if (value === null) return `${folderKey(name)}=${NULL_NAME}`;
  const text = escapeText(formatValue(value, type, zone));
  return `${folderKey(name)}=${text === NULL_NAME ? text.replace('_', escapeByte) : text}`;
}

/** The positions of the columns to partition by. */
export function partitionColumns(schema: Schema, names: readonly string[]): number[] {
  const all = schema.map((field) => field.name);
  const keys = names.map((name) => {
    const position = all.findIndex((each) => sameName(each, name));
    if (position < 0) throw unknownColumn({ name, nearest: closestName(name, all) });
    const { type } = schema[position];
    if (isNested(type) || type.kind === 'binary') throw unfitColumn({ name, type: sqlTypeName(type) });
    return position;
  });
  if (new Set(keys).size < keys.length) throw invalidArgument({ detail: '`partitionBy` names a column twice' });
  if (keys.length === schema.length)
    throw invalidArgument({ detail: 'At least one column must be left for the files' });
  return keys;
}

/** The rows of a batch by folder, without the columns that the folder gives. */
export function* splitByFolder(
  batch: Batch,
  schema: Schema,
  keys: readonly number[],
  zone: TimeZone,
): Generator<[folder: string, rows: Batch]> {
  if (keys.length === 0) return yield ['', batch];
  const kept = range(schema.length).filter((position) => !keys.includes(position));
  let groups: [folder: string, rows: number[]][] = [['', range(batch.rowCount)]];
  for (const key of keys) {
    const read = valueReader(batch.column(key), schema[key].type);
    groups = groups.flatMap(([parent, rows]) => {
      const byValue = new Map<Value, number[]>();
      for (const row of rows) getOrCreate(byValue, read(row), () => []).push(row);
      return [...byValue].map(([value, own]): [string, number[]] => [
        `${parent}${folderOf(schema[key], value, zone)}/`,
        own,
      ]);
    });
  }
  for (const [folder, rows] of groups) {
    yield [folder, { rowCount: rows.length, column: (index) => takeRows(batch.column(kept[index]), rows) }];
  }
}
