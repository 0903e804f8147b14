import {
  BUCKET_HASH,
  type ColumnBounds,
  type Layout,
  mayMatch,
  promisesOf,
  type Schema,
  sumOf,
  type Table,
} from '../../core/connector/index.ts';
import { type DataFile, IMMUTABLE } from '../files/data-file.ts';
import { isRemote } from '../stores/locations.ts';
import { damaged } from './errors.ts';
import type { FileRecord, SegmentIndex } from './format.ts';
import { indexPath } from './paths.ts';
import { type Piece, SCAN_MODULE, scan } from './scan.ts';
import { boundsOfRecord, columnStatistics, suitsType } from './statistics.ts';

/** Small row groups are gathered into pieces of this many rows, which is also what merges them when they are rewritten. */
const PIECE_ROWS = 100_000;

export interface OpenSegment extends SegmentIndex {
  readonly folder: string;
}

interface OpenFile extends FileRecord {
  readonly file: DataFile;
  readonly bounds: readonly ColumnBounds[];
}

export const rowsInFile = ({ rowGroups }: FileRecord): number => sumOf(rowGroups, (rows) => rows);

function checkFit({ folder, files, distinctCounts }: OpenSegment, schema: Schema, { buckets }: Layout): void {
  const fits = ({ columns, bucket }: FileRecord): boolean =>
    (!buckets || bucket < buckets.count) &&
    columns.length === schema.length &&
    columns.every((column, i) => suitsType(column, schema[i].type));
  if (files.length > 0 && !(distinctCounts.length === schema.length && files.every(fits)))
    throw damaged({
      path: indexPath(folder),
      reason: "it does not fit the table's columns and buckets in the manifest.",
    });
}

const filesOf = ({ folder, files }: OpenSegment, schema: Schema): OpenFile[] =>
  files.map((record) => ({
    ...record,
    file: { path: `${folder}/${record.name}`, size: record.size, version: IMMUTABLE },
    bounds: record.columns.map((column, i) => boundsOfRecord(column, schema[i].type, rowsInFile(record))),
  }));

function piecesOf(files: readonly OpenFile[], schema: Schema): Piece[] {
  const pieces: (Piece & { rowGroups: Piece['rowGroups'][number][] })[] = [];
  let rowsInLast = 0;
  for (const { bucket, file, rowGroups } of files) {
    for (const [rowGroup, rows] of rowGroups.entries()) {
      if (pieces.at(-1)?.bucket !== bucket || rowsInLast >= PIECE_ROWS) {
        pieces.push({ bucket, schema, rowGroups: [] });
        rowsInLast = 0;
      }
      pieces[pieces.length - 1].rowGroups.push({ file, rowGroup });
      rowsInLast += rows;
    }
  }
  return pieces;
}

/** The rows of some segments. Opening it reads no data file. */
export function warehouseTable(
  root: string,
  name: string,
  schema: Schema,
  layout: Layout,
  segments: readonly OpenSegment[],
): Table<Piece> {
  for (const segment of segments) checkFit(segment, schema, layout);
  const bySegment = segments.map((segment) => filesOf(segment, schema));
  const files = bySegment.flat().sort((a, b) => a.bucket - b.bucket);
  const columns = schema.map((_, column) =>
    columnStatistics(
      bySegment.map((own, i) => ({
        rowCount: sumOf(own, rowsInFile),
        distinctCount: segments[i].distinctCounts[column],
        size: segments[i].columnSizes?.[column],
        nullCounts: own.map((file) => file.columns[column].nullCount),
        bounds: own.map(({ bounds }) => bounds[column]),
      })),
    ),
  );
  // Buckets that another hash chose promise nothing, and neither does the order within them.
  const isKnown = !layout.buckets || segments.every(({ hash }) => hash === BUCKET_HASH);
  return {
    name,
    schema: schema.map((field, i) => ({ ...field, nullable: columns[i].nullCount !== 0 })),
    statistics: { rowCount: sumOf(files, rowsInFile), columns },
    ...(isKnown && promisesOf(layout, schema, segments.length <= 1)),
    pushdown: () => 'inexact',
    partitions: ({ filters }) =>
      piecesOf(
        files.filter(({ bounds }) => mayMatch({ kind: 'and', filters }, (column) => bounds[column])),
        schema,
      ),
    scan,
    module: SCAN_MODULE,
    localPaths: isRemote(root) ? [] : [root],
  };
}
