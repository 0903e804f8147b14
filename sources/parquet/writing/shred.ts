import {
  type ColumnData,
  columnOf,
  type DataType,
  type FlatColumn,
  innerTypes,
  isNested,
  sumOf,
  type Value,
  valueReader,
} from '../../../core/connector/index.ts';
import { flatten } from '../../writing/encoder.ts';
import type { Leaf } from './schema.ts';

/** The entries of a leaf, with their levels. Levels that are left out are all the leaf's highest. */
export interface Shredded {
  readonly count: number;
  readonly column: FlatColumn;
  readonly definitions: Uint8Array | Uint16Array | undefined;
  readonly repetitions?: Uint16Array;
}

interface Entries {
  readonly values: Value[];
  readonly definitions: number[];
  readonly repetitions: number[];
}

/** `definition` is the level that the value's parent reached. */
type Visitor = (value: Value, definition: number, repetition: number) => void;

const leafCount = (type: DataType): number => (isNested(type) ? sumOf(innerTypes(type), leafCount) : 1);

function visitorOf(type: DataType, leaves: readonly Entries[], depth: number, isKey = false): Visitor {
  const put: Visitor = (value, definition, repetition) => {
    for (const { values, definitions, repetitions } of leaves) {
      values.push(value);
      definitions.push(definition);
      repetitions.push(repetition);
    }
  };
  const unclaimed = [...leaves];
  const innerDepth = type.kind === 'struct' ? depth : depth + 1;
  const inner = innerTypes(type).map((part, i) =>
    visitorOf(part, unclaimed.splice(0, leafCount(part)), innerDepth, type.kind === 'map' && i === 0),
  );
  const visitParts: Visitor = (parts, definition, repetition) => {
    for (let i = 0; i < inner.length; i++) inner[i]((parts as Value[])[i], definition, repetition);
  };
  const visitElement = type.kind === 'array' ? inner[0] : visitParts;
  const visitList: Visitor = (value, definition, repetition) => {
    const list = value as Value[];
    if (list.length === 0) put(null, definition, repetition);
    for (let i = 0; i < list.length; i++) visitElement(list[i], definition + 1, i === 0 ? repetition : innerDepth);
  };
  const visit = type.kind === 'struct' ? visitParts : isNested(type) ? visitList : put;
  return (value, definition, repetition) =>
    value === null ? put(null, definition, repetition) : visit(value, definition + Number(!isKey), repetition);
}

/** Takes a column apart into its leaves, as Dremel does. */
export function shred(data: ColumnData, type: DataType, leaves: readonly Leaf[], rowCount: number): Shredded[] {
  if (!isNested(type)) {
    const column = flatten(data);
    return [{ count: rowCount, column, definitions: column.valid }];
  }
  const entries = leaves.map((): Entries => ({ values: [], definitions: [], repetitions: [] }));
  const [visit, read] = [visitorOf(type, entries, 0), valueReader(data, type)];
  for (let row = 0; row < rowCount; row++) visit(read(row), 0, 0);
  return entries.map(({ values, definitions, repetitions }, i) => ({
    count: values.length,
    column: columnOf(leaves[i].type, values),
    definitions: Uint16Array.from(definitions),
    repetitions: Uint16Array.from(repetitions),
  }));
}
