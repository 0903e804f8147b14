import type { CreateProjection, DropProjection } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import type { Session } from '../query.ts';
import type { ProjectionDefinition, WriteOptions } from '../tables/keeper.ts';
import { checkLayout, columnsNamed, describeSortColumn } from '../tables/layouts.ts';
import type { StoredTable } from '../tables/stored-table.ts';
import { tableNamed } from './tables.ts';

/** For a projection of a table that has no buckets of its own. */
const DEFAULT_BUCKETS = 16;

const projectionExists = defineError(
  'PROJECTION_ALREADY_EXISTS',
  (p: { name: string }) => `The table already has a projection named ${quoteName(p.name)}.`,
);

const projectionNotFound = defineError(
  'PROJECTION_NOT_FOUND',
  (p: { name: string }) => `The table has no projection named ${quoteName(p.name)}.`,
);

/** What follows the table's name in CREATE PROJECTION. */
export function describeProjection({ columns, sortedBy, buckets }: Omit<ProjectionDefinition, 'name'>): string {
  const order = sortedBy.map(describeSortColumn);
  return [
    `(${columns.map(quoteName).join(', ')})`,
    ...(order.length > 0 ? [`ORDER BY ${order.join(', ')}`] : []),
    buckets
      ? `SEGMENTED BY HASH(${buckets.columns.map(quoteName).join(', ')}) INTO ${buckets.count} BUCKETS`
      : 'UNSEGMENTED',
  ].join(' ');
}

const has = ({ state }: StoredTable, name: string): boolean =>
  state.projections.some(({ definition }) => definition.name === name);

export function createProjection(
  statement: CreateProjection,
  { catalog }: Session,
  options: WriteOptions,
): Promise<void> {
  const { sortedBy, segmentedBy, bucketCount } = statement;
  const name = foldName(statement.projection);
  return tableNamed(catalog, statement.name, 'CREATE PROJECTION').inTurn(async (table) => {
    if (has(table, name) && statement.ifNotExists) return;
    if (has(table, name)) throw projectionExists({ name });
    const { details } = table;
    const columns = statement.columns ? columnsNamed(statement.columns, details.columns, 'project') : details.columns;
    const count = bucketCount ?? details.buckets?.count ?? DEFAULT_BUCKETS;
    const layout = { partitionedBy: [], sortedBy, buckets: segmentedBy && { columns: segmentedBy, count } };
    checkLayout(layout, columns);
    await table.addProjection({ name, columns: columns.map((column) => column.name), ...layout }, options);
  });
}

export function dropProjection(statement: DropProjection, { catalog }: Session): Promise<void> {
  const name = foldName(statement.projection);
  return tableNamed(catalog, statement.name, 'DROP PROJECTION').inTurn(async (table) => {
    if (!has(table, name) && statement.ifExists) return;
    if (!has(table, name)) throw projectionNotFound({ name });
    await table.change(table.state, (latest) => ({
      ...latest,
      projections: latest.projections.filter(({ definition }) => definition.name !== name),
    }));
  });
}
