import type { Table } from '../core/connector/table.ts';
import { unsupported } from '../core/errors.ts';
import { foldName } from '../core/names.ts';
import { parseSchema } from './parser/parse.ts';
import type { Catalog, Relation } from './syntax/relations.ts';

/** Columns as in CREATE TABLE, alone or with what the planner should believe of the table. */
export type TableOutline = string | ({ readonly columns: string } & Pick<Table, 'statistics' | 'pushdown'>);

function relationOf(name: string, outline: TableOutline): Relation {
  const { columns, ...rest } = typeof outline === 'string' ? { columns: outline } : outline;
  const table: Table = {
    ...rest,
    name,
    schema: parseSchema(columns),
    scan() {
      throw unsupported({ feature: `Reading ${name}, which has only a schema,` });
    },
  };
  return { kind: 'source', open: () => table };
}

/** A catalog of tables that have no rows: enough to analyze, optimize and plan queries. */
export function schemaCatalog(tables: Readonly<Record<string, TableOutline>>): Catalog {
  const relations = new Map(
    Object.entries(tables).map(([name, outline]) => [foldName(name), relationOf(name, outline)]),
  );
  return { find: (name) => relations.get(foldName(name.join('.'))), names: () => Object.keys(tables) };
}
