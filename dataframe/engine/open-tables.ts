import type { Table } from '../../core/connector/table.ts';

/** The query's outcome is settled by now, and a failure to tidy up must neither hide its error nor undo its answer. */
const closeAll = (tables: readonly Table[]): Promise<unknown> =>
  Promise.allSettled(tables.map(async (table) => table.close?.()));

/** The tables that one query has opened. */
export class OpenTables {
  private readonly tables = new Set<Table>();
  private closing: Promise<unknown> | undefined;

  /** One source may finish opening after another has already failed the query. */
  readonly add = (table: Table): void => {
    if (this.closing && !this.tables.has(table)) void closeAll([table]);
    this.tables.add(table);
  };

  get mayHaveMoreColumns(): boolean {
    return [...this.tables].some((table) => table.mayHaveMoreColumns);
  }

  async close(): Promise<void> {
    this.closing ??= closeAll([...this.tables]);
    await this.closing;
  }
}
