import {
  type Batch,
  type ColumnBounds,
  type ColumnData,
  columnOf,
  mayMatch,
  type ScanContext,
  type ScanRequest,
  type Schema,
  type SourceFilter,
  type Table,
  type Value,
} from '../../core/connector/index.ts';

/** The table's columns are some of the files' own, and then those of the folders. */
export interface FolderPartition {
  /** The format's module, and its partition. */
  readonly module: string;
  readonly inner: unknown;
  /** For each of the table's first columns, its position among the files' own. */
  readonly stored: readonly number[];
  readonly fields: Schema;
  readonly values: readonly Value[];
}

export const module = import.meta.url;

/** The filter in terms of the files' own columns, unless it uses a folder's. */
export function storedFilter(filter: SourceFilter, stored: readonly number[]): SourceFilter | undefined {
  if (!('filters' in filter)) {
    return filter.column < stored.length ? { ...filter, column: stored[filter.column] } : undefined;
  }
  const filters = storedFilters(filter.filters, stored);
  return filters.length === filter.filters.length ? { ...filter, filters } : undefined;
}

const storedFilters = (filters: readonly SourceFilter[], stored: readonly number[]): SourceFilter[] =>
  filters.flatMap((filter) => storedFilter(filter, stored) ?? []);

export const storedRequest = (
  { columns, fields, filters, limit }: ScanRequest,
  stored: readonly number[],
): ScanRequest => ({
  columns: columns.filter((column) => column < stored.length).map((column) => stored[column]),
  fields: fields?.map(({ column, path }) => ({ column: stored[column], path })),
  filters: storedFilters(filters, stored),
  limit,
});

export function folderMayMatch({ stored, values }: FolderPartition, filters: readonly SourceFilter[]): boolean {
  return mayMatch({ kind: 'and', filters }, (column): ColumnBounds => {
    if (column < stored.length) return {};
    const value = values[column - stored.length];
    return value === null ? { hasValues: false } : { min: value, max: value, hasNulls: false };
  });
}

export async function* scan(context: ScanContext<FolderPartition>): AsyncGenerator<Batch> {
  const { partition, columns, hints, loadModule = (url) => import(url) } = context;
  const { stored, fields, values } = partition;
  if (!folderMayMatch(partition, hints)) return;
  const format = (await loadModule(partition.module)) as Pick<Table, 'scan'>;
  const request = storedRequest(context, stored);
  const constants = fields.map(({ type }, i) => columnOf(type, [values[i]]));
  const inner = { ...context, ...request, partition: partition.inner, hints: storedFilters(hints, stored) };
  for await (const batch of format.scan(inner)) {
    const column = (index: number): ColumnData => {
      const wanted = columns[index];
      if (wanted < stored.length) return batch.column(request.columns.indexOf(stored[wanted]));
      const dictionary = constants[wanted - stored.length];
      return { storage: 'dictionary', codes: new Uint8Array(batch.rowCount), dictionary };
    };
    yield { rowCount: batch.rowCount, column };
  }
}
