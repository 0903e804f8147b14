/** Makes a failing case smaller, for as long as it still fails. */
import type { Database, GeneratedTable } from './tables.ts';

type Test<T> = (candidate: T) => Promise<boolean>;

/** Makes one part after another plain. `make` gives what comes of that, with the parts that it then has. */
export async function shrinkQuery<T extends { readonly sql: string; readonly parts: readonly number[] }>(
  make: (plainParts: ReadonlySet<number>) => T,
  fails: Test<T>,
): Promise<T> {
  const [plain, tried] = [new Set<number>(), new Set<number>()];
  let best = make(plain);
  for (;;) {
    const part = best.parts.find((each) => !tried.has(each));
    if (part === undefined) return best;
    tried.add(part);
    const candidate = make(new Set([...plain, part]));
    if (candidate.sql.length < best.sql.length && (await fails(candidate))) {
      plain.add(part);
      best = candidate;
    }
  }
}

function without(table: GeneratedTable, start: number, count: number): GeneratedTable {
  const columns = table.columns.map((column) => ({ ...column, cells: column.cells.toSpliced(start, count) }));
  return { ...table, columns, rowCount: columns[0].cells.length };
}

/** A fault that needs many rows would otherwise have each of them tried in turn. */
const MOST_PIECES = 8;

/** Drops all of each table's rows, then halves, then quarters and so on. */
export async function shrinkRows(database: Database, fails: Test<Database>): Promise<Database> {
  let best = database;
  for (const index of database.tables.keys()) {
    const rowCount = () => best.tables[index].rowCount;
    for (let count = rowCount(); count > 0 && count * MOST_PIECES >= rowCount(); count >>= 1) {
      for (let start = 0; start < rowCount(); ) {
        const candidate = { ...best, tables: best.tables.with(index, without(best.tables[index], start, count)) };
        if (await fails(candidate)) best = candidate;
        else start += count;
      }
    }
  }
  return best;
}
