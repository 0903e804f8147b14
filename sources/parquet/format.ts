import pMap from 'p-map';
import { invalidArgument, mayMatch, range, type Schema, sumOf, type Table } from '../../core/connector/index.ts';
import type { FileFormat } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';
import { checkReadableAs, mergeSchemas } from '../files/merge-schemas.ts';
import { type Footer, footerOf } from './footer.ts';
import { type RowGroupPartition, SCAN_MODULE, scan } from './scan.ts';
import { boundsIn, columnStatistics } from './statistics.ts';

const PARALLEL_FOOTERS = 16;

function parquetTable(
  name: string,
  footers: readonly Footer[],
  declared: Schema | undefined,
): Table<RowGroupPartition> {
  const fields = declared ?? mergeSchemas(footers);
  for (const footer of footers) checkReadableAs(footer, fields);
  const columns = fields.map((field) => columnStatistics(footers, field));
  const schema = fields.map((field, i) => ({ ...field, nullable: columns[i].nullCount !== 0 }));
  const rowCount = sumOf(footers, ({ rowGroups }) => sumOf(rowGroups, (group) => group.rowCount));
  return {
    name,
    schema,
    statistics: { rowCount, columns },
    pushdown: () => 'inexact',
    partitions: ({ filters }) =>
      footers.flatMap((footer) =>
        range(footer.rowGroups.length)
          .filter((rowGroup) => footer.rowGroups[rowGroup].rowCount > 0)
          .filter((rowGroup) => mayMatch({ kind: 'and', filters }, (i) => boundsIn(footer, rowGroup, schema[i])))
          .map((rowGroup) => ({ file: footer.file, rowGroup, schema })),
      ),
    scan,
    module: SCAN_MODULE,
  };
}

export const format: FileFormat = {
  read({ paths, files, options, schema }) {
    // Schemas are always merged, so Spark's option for that changes nothing.
    const unknown = Object.keys(options).find((option) => option.toLowerCase() !== 'mergeschema');
    if (unknown !== undefined) throw invalidArgument({ detail: `Parquet has no option '${unknown}'` });
    return async ({ signal }) => {
      const listed = files ?? (await listFiles(paths, signal));
      const footers = await pMap(listed, (file) => footerOf(file, signal), { concurrency: PARALLEL_FOOTERS, signal });
      return parquetTable(paths.join(', '), footers, schema);
    };
  },
};
