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
  remembering,
  type Schema,
  Text,
  Timestamp,
  Void,
} from '../../core/connector/index.ts';
import { checkRows } from './rows.ts';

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

const TESTS = new Map([
  [ABSENT, 'value === null || value === undefined'],
  [BOOLEAN, "typeof value === 'boolean'"],
  [STRING, "typeof value === 'string'"],
  [WHOLE, 'Number.isSafeInteger(value)'],
  [FRACTION, "typeof value === 'number'"],
  [DATE, 'isDate(value)'],
  [OTHER, 'value !== null && value !== undefined'],
]);

const compile = remembering((body) => new Function('rows', 'first', 'end', 'names', 'isDate', body));

/**
 * Passes the rows that tell nothing new, since they have just the known properties, in order, and of known kinds. The
 * loop is generated so that each property has its own access; names enter it only as JSON strings.
 */
function skipAlike(rows: readonly object[], first: number, end: number, properties: readonly Property[]): number {
  const checks = properties.map(({ name, kinds }) => {
    const tests = [...TESTS].flatMap(([kind, test]) => (kinds & kind ? test : []));
    return `value = row[${JSON.stringify(name)}]; if (!(${tests.join(' || ')})) return index;`;
  });
  const skip = compile(`for (let index = first; index < end; index++) {
      const row = rows[index];
      if (typeof row !== 'object' || row === null || Array.isArray(row)) return index;
      let value, count = 0;
      for (const name in row) if (name !== names[count++]) return index;
      if (count !== names.length) return index;
      ${checks.join('\n')}
    }
    return end;`);
  const next: number = skip(
    rows,
    first,
    end,
    properties.map(({ name }) => name),
    isDate,
  );
  for (const property of properties) property.count += next - first;
  return next;
}

/** A column for each property that any row has, of the type that holds all its values. */
export async function surveySchema(rows: readonly object[], signal: AbortSignal): Promise<Schema> {
  const properties = new Map<string, Property>();
  for (let first = 0; first < rows.length; first += ROWS_AT_A_TIME) {
    if (first > 0 && isSliceOver()) await nextSlice();
    signal.throwIfAborted();
    const end = Math.min(first + ROWS_AT_A_TIME, rows.length);
    const alike = first === 0 ? first : skipAlike(rows, first, end, [...properties.values()]);
    checkRows(rows, alike, end);
    note(rows, alike, end, properties);
  }
  return [...properties.values()].map(({ name, kinds, count }) => {
    const values = (): unknown[] => rows.map((row) => propertyOf(row, name));
    const type = PLAIN_TYPES.get(kinds & ~ABSENT) ?? inferType(values(), name);
    return { name, type, nullable: (kinds & ABSENT) !== 0 || count < rows.length };
  });
}
