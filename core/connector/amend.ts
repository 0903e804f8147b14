import type { Table } from './table.ts';

/** `table` with some parts replaced. Unlike a spread, it keeps the methods of a class, bound to their instance. */
export function amended(table: Table, changes: Partial<Table>): Table {
  const copy: Record<string, unknown> = {};
  for (let owner = table; owner && Object.getPrototypeOf(owner); owner = Object.getPrototypeOf(owner)) {
    for (const key of Object.getOwnPropertyNames(owner)) {
      const part: unknown = Reflect.get(table, key);
      copy[key] = typeof part === 'function' ? part.bind(table) : part;
    }
  }
  return { ...table, ...copy, ...changes };
}
