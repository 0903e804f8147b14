import { Recent, type Table, type TableOpener } from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import type { FileFormat, ReadRequest } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';

/** At least this many tables of a format keep their layout, types and split points between queries. */
const REMEMBERED_TABLES = 16;

export type ListedRequest = ReadRequest & { readonly files: readonly DataFile[] };
export type OpenContext = Parameters<TableOpener>[0];

/** A format that looks at the same files with the same options only once. */
export function rememberingFormat<Partition>(
  open: (request: ListedRequest, context: OpenContext) => Promise<Table<Partition>>,
): FileFormat {
  /** By everything that the table depends on, the files' versions too. */
  const remembered = new Recent<string, Table<Partition>>(REMEMBERED_TABLES);
  return {
    read: (request) => async (context) => {
      const listed = { ...request, files: request.files ?? (await listFiles(request.paths, context.signal)) };
      if (listed.files.some(({ readHere }) => readHere)) return (await open(listed, context)) as Table;
      const key = JSON.stringify([listed, context.timeZone, context.revisions ?? []]);
      const table = remembered.get(key) ?? (await open(listed, context));
      remembered.set(key, table);
      return { ...table } as Table;
    },
  };
}
