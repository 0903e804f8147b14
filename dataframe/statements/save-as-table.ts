import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Name } from '../../catalyst/syntax/statements.ts';
import type { Layout } from '../../core/connector/layout.ts';
import type { SaveMode } from '../../core/connector/sink.ts';
import { defineError } from '../../core/errors.ts';
import { foldName, quoteParts } from '../../core/names.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { createTable, tableNamed } from './tables.ts';

const otherLayout = defineError(
  'TABLE_LAYOUT_MISMATCH',
  (p: { path: Name }) =>
    `${quoteParts(p.path)} has other partitions, buckets or order than the writer asks for. Leave them out to append.`,
);

const WHEN_EXISTS = { error: 'fail', ignore: 'ignore', append: 'ignore', overwrite: 'replace' } as const;

function differs(asked: Layout, actual: Layout): boolean {
  const parts = ({ partitionedBy, buckets, sortedBy }: Layout): string[] =>
    [
      partitionedBy,
      buckets ? [...buckets.columns, buckets.count] : [],
      sortedBy.flatMap(({ column, descending }) => [column, descending]),
    ].map((part) => foldName(part.join('\0')));
  return parts(asked).some((part, i) => part !== '' && part !== parts(actual)[i]);
}

/** Creates the table, or appends to it by the names of the columns. It gives the number of rows written. */
export async function saveAsTable(
  { name, query, mode, layout }: { name: Name; query: Relation; mode: SaveMode; layout: Layout },
  session: Session,
  options: ActionOptions,
): Promise<number> {
  const { engine, catalog } = session;
  await catalog.refresh();
  const whenExists = WHEN_EXISTS[mode];
  const created = await createTable(
    { kind: 'createTable', name, whenExists, columns: [], query, ...layout },
    session,
    options,
  );
  if (created !== undefined || mode !== 'append') return created ?? 0;
  return tableNamed(catalog, catalog.pathFor(name), 'saveAsTable').inTurn(async (table) => {
    const { path, details } = table;
    if (differs(layout, details)) throw otherLayout({ path });
    return table.write({ kind: 'store', input: query, columns: details.columns, targets: 'byName' }, 'append', {
      ...options,
      engine,
    });
  });
}
