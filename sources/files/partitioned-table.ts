import { range, sameName, type Table, type TableOpener, unsupported } from '../../core/connector/index.ts';
import type { DataFile } from './data-file.ts';
import { fileChanged } from './errors.ts';
import type { FileFormat, FilePartition, ReadRequest } from './format.ts';
import { folderColumns } from './partition-folders.ts';
import { type FolderPartition, folderMayMatch, module, scan, storedFilter, storedRequest } from './partitioned-scan.ts';

const fileOf = (partition: FilePartition): DataFile => ('file' in partition ? partition.file : partition.range.file);

/** Adds the columns of partition folders to a format's table. As in Spark, they hide a file's column of the same name. */
export async function partitionedTable(
  format: FileFormat,
  request: ReadRequest & { readonly files: readonly DataFile[] },
  context: Parameters<TableOpener>[0],
): Promise<Table<FolderPartition>> {
  const { fields, values } = folderColumns(request.files, request.schema, context.timeZone);
  const isStored = ({ name }: { name: string }): boolean => !fields.some((field) => sameName(field.name, name));
  const table = await format.read({ ...request, schema: request.schema?.filter(isStored) })(context);
  const { statistics, module: formatModule } = table;
  if (formatModule === undefined) throw unsupported({ feature: 'Partition folders in this format' });
  const stored = range(table.schema.length).filter((column) => isStored(table.schema[column]));
  const folderStatistics = fields.map((_, i) => ({
    distinctCount: new Set([...values.values()].map((own) => own[i])).size,
  }));

  function withFolders(inner: unknown, module: string): FolderPartition {
    const { path } = fileOf(inner as FilePartition);
    const own = values.get(path);
    if (!own) throw fileChanged({ path });
    return { module, inner, stored, fields, values: own };
  }

  return {
    name: table.name ?? request.paths.join(', '),
    schema: [...stored.map((column) => table.schema[column]), ...fields],
    mayHaveMoreColumns: table.mayHaveMoreColumns,
    statistics: statistics && {
      rowCount: statistics.rowCount,
      columns: [...stored.map((column) => statistics.columns?.[column]), ...folderStatistics],
    },
    pushdown(filter) {
      const own = storedFilter(filter, stored);
      return own ? (table.pushdown?.(own) ?? 'unsupported') : 'inexact';
    },
    async partitions(wanted) {
      const pieces = (await table.partitions?.(storedRequest(wanted, stored))) ?? [];
      return pieces
        .map((inner) => withFolders(inner, formatModule))
        .filter((partition) => folderMayMatch(partition, wanted.filters));
    },
    scan,
    module,
  };
}
