import { isDate } from 'node:util/types';
import {
  Bool,
  type DataType,
  Double,
  inferType,
  isSliceOver,
  Long,
  nextSlice,
  propertyOf,
  type Schema,
  Text,
  Timestamp,
  Void,
} from '../../core/connector/index.ts';
import { checkRows } from './objects-batch.ts';

const [ABSENT, BOOLEAN, STRING, WHOLE, FRACTION, DATE, OTHER] = [1, 2, 4, 8, 16, 32, 64];

/** The mixtures whose type needs no second look at the values. */
const PLAIN_TYPES = new Map<number, DataType>([
  [0, Void],
  [BOOLEAN, Bool],
  [STRING, Text],
  [WHOLE, Long],
  [FRACTION, Double],
  [WHOLE | FRACTION, Double],
  [DATE, Timestamp],
]);

const ROWS_AT_A_TIME = 16_384;

function kindOf(value: unknown): number {
  if (typeof value === 'string') return STRING;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? WHOLE : FRACTION;
  if (typeof value === 'boolean') return BOOLEAN;
  if (value === null || value === undefined) return ABSENT;
  return isDate(value) ? DATE : OTHER;
}

interface Property {
  readonly name: string;
  kinds: number;
  count: number;
}

/** Most rows have the properties of the row before, in its order, so `usual` saves looking each one up. */
function note(rows: readonly object[], first: number, end: number, properties: Map<string, Property>): void {
  const usual: (Property | undefined)[] = [];
  for (let index = first; index < end; index++) {
    const row = rows[index] as Record<string, unknown>;
    let position = 0;
    for (const name in row) {
      let property = usual[position];
      if (property?.name !== name) {
        if (!Object.hasOwn(row, name)) continue;
        property = properties.get(name) ?? { name, kinds: 0, count: 0 };
        properties.set(name, property);
        usual[position] = property;
      }
      property.kinds |= kindOf(row[name]);
      property.count++;
      position++;
    }
  }
}

/** A column for each property that any row has, of the type that holds all its values. */
export async function surveySchema(rows: readonly object[], signal: AbortSignal): Promise<Schema> {
  const properties = new Map<string, Property>();
  for (let first = 0; first < rows.length; first += ROWS_AT_A_TIME) {
    if (first > 0 && isSliceOver()) await nextSlice();
    signal.throwIfAborted();
    const end = Math.min(first + ROWS_AT_A_TIME, rows.length);
    checkRows(rows, first, end);
    note(rows, first, end, properties);
  }
  return [...properties.values()].map(({ name, kinds, count }) => {
    const values = (): unknown[] => rows.map((row) => propertyOf(row, name));
    const type = PLAIN_TYPES.get(kinds & ~ABSENT) ?? inferType(values(), name);
    return { name, type, nullable: (kinds & ABSENT) !== 0 || count < rows.length };
  });
}
