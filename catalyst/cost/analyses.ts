import { amended } from '../../core/connector/amend.ts';
import type { Table, TableOpener, TableStatistics } from '../../core/connector/table.ts';
import { typeName } from '../../core/types.ts';

/** Changes when a source's columns or size do. */
const stateOf = ({ schema, statistics }: Table): string =>
  `${statistics?.rowCount} ${schema.map(({ name, type }) => `${name} ${typeName(type)}`)}`;

/** What ANALYZE TABLE has found out about sources. */
export class Analyses {
  private readonly bySource = new WeakMap<TableOpener, { state: string; found: TableStatistics }>();

  record(source: TableOpener, table: Table, found: TableStatistics): void {
    this.bySource.set(source, { state: stateOf(table), found });
  }

  /** `table` with what was found added to its own statistics, unless it has changed since. */
  refine(source: TableOpener, table: Table): Table {
    const analysis = this.bySource.get(source);
    if (analysis?.state !== stateOf(table)) return table;
    const { rowCount, columns } = analysis.found;
    return amended(table, {
      statistics: { rowCount, columns: columns?.map((found, i) => ({ ...table.statistics?.columns?.[i], ...found })) },
    });
  }
}
