/** Random tables of awkward values. Cells are text, which each engine casts for itself. */
import type { Random } from './random.ts';

export const KINDS = ['integer', 'decimal', 'double', 'text', 'date', 'timestamp', 'boolean'] as const;
export type Kind = (typeof KINDS)[number];

export interface Column {
  readonly name: string;
  readonly kind: Kind;
  /** Few rows share a value, so a join on it stays small. */
  readonly isKey?: boolean;
}

interface ColumnType {
  readonly sql: string;
  readonly kind: Kind;
  readonly awkward: readonly string[];
  /** The `n`th of many distinct values. */
  readonly nth: (n: number) => string;
}

function integerType(sql: string, bits: bigint): ColumnType {
  const half = 1n << (bits - 1n);
  const awkward = [0, 1, 2, 3, -1, 7, half - 1n, -half].map(String);
  return { sql, kind: 'integer', awkward, nth: (n) => String(BigInt(n) % half) };
}

function decimalType(precision: number, scale: number): ColumnType {
  const most = `${'9'.repeat(precision - scale)}.${'9'.repeat(scale)}`;
  const awkward = ['0', '1', '2', '-1', '0.05', '2.5', '-2.5', most, `-${most}`];
  return { sql: `DECIMAL(${precision},${scale})`, kind: 'decimal', awkward, nth: (n) => (n / 4).toFixed(2) };
}

const LONG_TEXT = 'oak and ash '.repeat(25);

export const TYPES: readonly ColumnType[] = [
  integerType('TINYINT', 8n),
  integerType('SMALLINT', 16n),
  integerType('INT', 32n),
  integerType('BIGINT', 64n),
  decimalType(9, 2),
  decimalType(18, 3),
  decimalType(28, 4),
  // Doubles are binary fractions, so that their sums do not depend on the order of the rows.
  {
    sql: 'DOUBLE',
    kind: 'double',
    awkward: ['0', '-0.0', '1', '2', '-1.5', '0.25', 'NaN', 'Infinity', '-Infinity'],
    nth: (n) => String(n / 8),
  },
  {
    sql: 'STRING',
    kind: 'text',
    awkward: [
      '',
      ' ',
      'a',
      'ab',
      'oak',
      'OAK',
      'oak ',
      'a%b',
      'blåbær',
      '～',
      '😀',
      'eight ch',
      LONG_TEXT,
      `${LONG_TEXT}!`,
    ],
    nth: (n) => `${n % 3 === 0 ? 'a shared beginning ' : ''}${n.toString(36)}`,
  },
  {
    sql: 'DATE',
    kind: 'date',
    awkward: ['1970-01-01', '1969-12-31', '2000-02-29', '2024-12-31', '1582-10-10', '0001-01-01', '9999-12-31'],
    nth: (n) => new Date(n * 86_400_000).toISOString().slice(0, 10),
  },
  {
    sql: 'TIMESTAMP',
    kind: 'timestamp',
    awkward: ['1970-01-01 00:00:00', '1969-12-31 23:59:59.999999', '2024-02-29 12:00:00.5', '9999-12-31 23:59:59'],
    nth: (n) => new Date(n * 61_001).toISOString().slice(0, 23).replace('T', ' '),
  },
  { sql: 'BOOLEAN', kind: 'boolean', awkward: ['true', 'false'], nth: (n) => String(n % 2 === 0) },
];

export interface TableColumn extends Column {
  /** Turns the text column of the same name into this one. */
  readonly conversion: string;
  readonly cells: readonly (string | null)[];
}

export interface Named {
  readonly name: string;
  readonly columns: readonly Column[];
}

export interface GeneratedTable extends Named {
  readonly rowCount: number;
  readonly columns: readonly TableColumn[];
}

function randomColumn(random: Random, name: string, type: ColumnType, rowCount: number): TableColumn {
  const nullShare = random.pick([0, 0, 0.2, 0.2, 0.9]);
  const favourites = random.several(1, 3, () => random.pick(type.awkward));
  const [runLength, fewValues] = [random.pick([3, 50, 3000]), random.pick([2, 4, 5, 16, 17, 200])];
  const value = random.pick<(row: number) => string>([
    () => random.pick(type.awkward),
    () => random.pick(random.chance(0.8) ? favourites : type.awkward),
    () => type.nth(random.below(Math.min(rowCount, 300))),
    () => type.nth(random.below(rowCount)),
    // Runs, a few values, and values that lie close to their neighbours: each is stored in a way of its own.
    (row) => type.nth(Math.floor(row / runLength)),
    () => type.nth(random.below(fewValues)),
    (row) => type.nth(row + random.below(fewValues)),
    // The width and the encoding of this one change part of the way through.
    (row) => (row < rowCount / 2 ? type.nth(row % 3) : random.chance(0.1) ? random.pick(type.awkward) : type.nth(row)),
  ]);
  const cells = Array.from({ length: rowCount }, (_, row) => (random.chance(nullShare) ? null : value(row)));
  const text = nullShare === 0 && random.chance(0.5) ? `coalesce(${name}, '${type.awkward[0]}')` : name;
  return { name, kind: type.kind, conversion: `CAST(${text} AS ${type.sql})`, cells };
}

/** Dense or sparse, in order or not, with some NULLs and one value that is far more common than the others. */
function keyColumn(random: Random, rowCount: number, spacing: number): TableColumn {
  const oddShare = random.pick([0, Math.min(0.2, 100 / rowCount)]);
  const isSorted = random.chance(0.4);
  const cells = Array.from({ length: rowCount }, (_, row) => {
    if (random.chance(oddShare)) return random.pick([null, '0']);
    return String(spacing * (isSorted ? row : random.below(rowCount)));
  });
  const type = spacing > 1000 ? 'BIGINT' : random.pick(['INT', 'BIGINT']);
  return { name: 'k', kind: 'integer', isKey: true, conversion: `CAST(k AS ${type})`, cells };
}

/** An as-of join, which SQL cannot say, under a name that it can read. */
export interface AsOfView extends Named {
  readonly left: string;
  /** A query that gives `since`, `found` and the columns of `by`. No two of its rows tie for a match. */
  readonly right: string;
  readonly by: readonly string[];
  readonly direction: 'backward' | 'forward';
  readonly allowExactMatches: boolean;
  readonly how: 'inner' | 'left';
}

export interface Database {
  readonly tables: readonly GeneratedTable[];
  readonly asOf: AsOfView;
  /** The distance between neighbouring keys. */
  readonly spacing: number;
}

function randomAsOfView(random: Random, tables: readonly GeneratedTable[]): AsOfView {
  const [left, right] = [random.pick(tables), random.pick(tables)];
  const [found, group] = [random.pick(right.columns), random.pick(left.columns)];
  const partner = group.isKey ? undefined : right.columns.find(({ kind, isKey }) => kind === group.kind && !isKey);
  const [item, key] = partner ? [`, ${partner.name} AS ${group.name}`, `, r.${partner.name}`] : ['', ''];
  return {
    name: 'matched',
    columns: [...left.columns, { name: 'found', kind: found.kind }],
    left: left.name,
    right: `SELECT k AS since, max(${found.name}) AS found${item} FROM ${right.name} r GROUP BY k${key}`,
    by: partner ? [group.name] : [],
    direction: random.pick(['backward', 'forward'] as const),
    allowExactMatches: random.chance(0.5),
    how: random.pick(['inner', 'left'] as const),
  };
}

export function randomDatabase(random: Random, rowCounts: readonly number[]): Database {
  const spacing = random.pick([1, 1, 97, 5_000_000_011]);
  const tables = rowCounts.map((rowCount, i) => ({
    name: `t${i}`,
    rowCount,
    columns: [
      keyColumn(random, rowCount, spacing),
      ...random.several(4, 7, (n) => randomColumn(random, `c${n}`, random.pick(TYPES), rowCount)),
    ],
  }));
  return { tables, asOf: randomAsOfView(random, tables), spacing };
}

export const cellsAt = ({ columns }: GeneratedTable, row: number): Record<string, string | null> =>
  Object.fromEntries(columns.map(({ name, cells }) => [name, cells[row]]));
