import { basename } from 'node:path';
import { ALL_COLUMNS, defineError, sumOf, type Table } from '../../core/connector/index.ts';
import { type BadRows, badRowsFor, REJECTS_SCHEMA } from '../text/bad-rows.ts';
import { inArena } from '../text/in-arena.ts';
import { type ListedRequest, type OpenContext, rememberingFormat } from '../text/remembered.ts';
import { isSplittable, splitByProbes } from '../text/split-file.ts';
import { type TextRange, type TextWindow, wholeFile } from '../text/text-window.ts';
import { Members, UNWANTED } from './members.ts';
import type { JsonOptions } from './options.ts';
import type { JsonPartition, JsonRevision } from './record-columns.ts';
import { RecordReader } from './records.ts';
import { module, scan } from './scan.ts';
import { Shape, visibleSchema } from './shape.ts';
import { JsonWalker } from './syntax.ts';

const noColumns = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  (p: { path: string }) => `'${p.path}' has no object with a key, so its columns are unknown. Declare a \`schema\`.`,
);

const SAMPLE_ROWS = 1024;
/** After this many fresh starts the guess looks at every row, so that the query runs only once more. */
const MOST_REVISIONS = 4;
/** For the estimate of the number of rows. */
const USUAL_MEMBER_SIZE = 24;
/** Strings hold no line feeds and arrays need commas, so these lie only between records. */
const BOUNDARIES = ['}\n{', '}\r\n{'];

/** The shape of the first `most` records, or of as many more as it takes to find a key. */
async function sample(
  files: readonly TextRange[],
  most: number,
  badRows: BadRows,
  signal: AbortSignal,
): Promise<Shape> {
  const shape = new Shape();
  let rows = 0;
  const isEnough = (): boolean => rows >= most && shape.fields.length > 0;
  for (const file of files) {
    if (isEnough()) break;
    await inArena(async (arena) => {
      const records = new RecordReader(file, new Members(0, arena), SAMPLE_ROWS, arena, signal);
      for await (const count of records.batches(() => UNWANTED, badRows && (() => undefined))) {
        signal.throwIfAborted();
        for (let row = 0; row < count; row++) new JsonWalker(records.textOf(row)).record(shape);
        rows += count;
        if (isEnough()) break;
      }
    });
  }
  return shape;
}

function findRecord({ start, end, arena }: TextWindow): number | undefined {
  const bytes = arena.heap.bytes.subarray(start, end);
  const boundary = BOUNDARIES.find((text) => bytes.includes(text));
  return boundary === undefined ? undefined : start + bytes.indexOf(boundary) + boundary.length - 1;
}

async function openTable(
  { paths, files: listed, options: given, schema: declared }: ListedRequest,
  { signal, timeZone, revisions = [] }: OpenContext,
): Promise<Table<JsonPartition>> {
  const options: JsonOptions = Object.keys(given).length > 0 ? (await import('./options.ts')).checkOptions(given) : {};
  const files = listed.map((file) => wholeFile(file, options.encoding));
  const badRows = badRowsFor(options);
  let schema = declared;
  let mayHaveMoreColumns = false;
  if (!schema) {
    const own = (revisions as readonly JsonRevision[]).filter(
      ({ jsonRecord, path }) => jsonRecord && files.some(({ file }) => file.path === path),
    );
    const needsAll = own.length > MOST_REVISIONS || revisions.includes(ALL_COLUMNS);
    const most = needsAll ? Number.POSITIVE_INFINITY : (options.sampleRows ?? SAMPLE_ROWS);
    const shape = await sample(files, most, badRows, signal);
    mayHaveMoreColumns = Number.isFinite(most);
    for (const { jsonRecord } of own) new JsonWalker(jsonRecord).record(shape);
    schema = shape.fields;
  }
  if (schema.length === 0) throw noColumns({ path: paths.join(', ') });
  const common = { schema, isDeclared: declared !== undefined, options, timeZone, badRows };
  return {
    name: paths.map((path) => basename(path)).join(', '),
    schema: badRows === 'only' ? REJECTS_SCHEMA : visibleSchema(schema),
    mayHaveMoreColumns,
    statistics: { rowCount: Math.ceil(sumOf(files, ({ file }) => file.size) / (USUAL_MEMBER_SIZE * schema.length)) },
    async partitions({ limit }) {
      const ranges: TextRange[] = [];
      for (const file of files) {
        ranges.push(
          ...(limit === undefined && !badRows && isSplittable(file)
            ? await splitByProbes(file, 0, findRecord)
            : [file]),
        );
      }
      return ranges.map((range) => ({ ...common, range }));
    },
    scan,
    module,
  };
}

export const format = rememberingFormat(openTable);
