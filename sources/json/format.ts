import { basename } from 'node:path';
import { defineError, sumOf, type Table, type TableOpener } from '../../core/connector/index.ts';
import type { FileFormat, ReadRequest } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';
import { inArena } from '../text/in-arena.ts';
import { splitFile } from '../text/split-file.ts';
import { type TextRange, TextWindow, wholeFile } from '../text/text-window.ts';
import { Members, UNWANTED } from './members.ts';
import type { JsonOptions } from './options.ts';
import { RecordReader } from './records.ts';
import { type JsonPartition, type JsonRevision, module, scan } from './scan.ts';
import { Shape, visibleSchema } from './shape.ts';
import { JsonWalker } from './syntax.ts';

const noColumns = defineError(
  'UNABLE_TO_INFER_SCHEMA',
  (p: { path: string }) => `'${p.path}' has no object with a key, so its columns are unknown. Declare a \`schema\`.`,
);

const PARTITION_SIZE = 4 << 20;
const SAMPLE_ROWS = 1024;
/** After this many fresh starts the guess looks at every row, so that the query runs only once more. */
const MOST_REVISIONS = 4;
/** For the estimate of the number of rows. */
const USUAL_MEMBER_SIZE = 24;
/** Strings hold no line feeds and arrays need commas, so these lie only between records. */
const BOUNDARIES = ['}\n{', '}\r\n{'];

/** The shape of the first `most` records, or of as many more as it takes to find a key. */
async function sample(files: readonly TextRange[], most: number, signal: AbortSignal): Promise<Shape> {
  const shape = new Shape();
  let rows = 0;
  const isEnough = (): boolean => rows >= most && shape.fields.length > 0;
  for (const file of files) {
    if (isEnough()) break;
    await inArena(async (arena) => {
      const records = new RecordReader(file, new Members(0, arena), SAMPLE_ROWS, arena, signal);
      for await (const count of records.batches(() => UNWANTED)) {
        signal.throwIfAborted();
        for (let row = 0; row < count; row++) new JsonWalker(records.textOf(row)).record(shape);
        rows += count;
        if (isEnough()) break;
      }
    });
  }
  return shape;
}

function rangesOf(file: TextRange): Promise<TextRange[]> {
  return inArena((arena) => {
    const window = new TextWindow(file, arena);
    return splitFile(window, PARTITION_SIZE, () => {
      const bytes = arena.heap.bytes.subarray(window.start, window.end);
      for (const boundary of BOUNDARIES) {
        const found = bytes.lastIndexOf(boundary);
        if (found >= 0) return window.start + found + boundary.length - 1;
      }
      return window.start;
    });
  });
}

async function openTable(
  { paths, files: listed, options: given, schema: declared }: ReadRequest,
  { signal, timeZone, revisions = [] }: Parameters<TableOpener>[0],
): Promise<Table<JsonPartition>> {
  const options: JsonOptions = Object.keys(given).length > 0 ? (await import('./options.ts')).checkOptions(given) : {};
  const files = (listed ?? (await listFiles(paths))).map((file) => wholeFile(file, options.encoding));
  let schema = declared;
  if (!schema) {
    const own = (revisions as readonly JsonRevision[]).filter(
      ({ jsonRecord, path }) => jsonRecord && files.some(({ file }) => file.path === path),
    );
    const shape = await sample(
      files,
      own.length > MOST_REVISIONS ? Number.POSITIVE_INFINITY : (options.sampleRows ?? SAMPLE_ROWS),
      signal,
    );
    for (const { jsonRecord } of own) new JsonWalker(jsonRecord).record(shape);
    schema = shape.fields;
  }
  if (schema.length === 0) throw noColumns({ path: paths.join(', ') });
  const common = { schema, isDeclared: declared !== undefined, options, timeZone };
  return {
    name: paths.map((path) => basename(path)).join(', '),
    schema: visibleSchema(schema),
    statistics: { rowCount: Math.ceil(sumOf(files, ({ file }) => file.size) / (USUAL_MEMBER_SIZE * schema.length)) },
    async partitions({ limit }) {
      const ranges: TextRange[] = [];
      for (const file of files)
        ranges.push(...(limit === undefined && file.encoding === undefined ? await rangesOf(file) : [file]));
      return ranges.map((range) => ({ ...common, range }));
    },
    scan,
    module,
  };
}

export const format: FileFormat = {
  read: (request) => (context) => openTable(request, context) as Promise<Table>,
};
