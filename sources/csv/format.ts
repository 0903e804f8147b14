import { basename } from 'node:path';
import {
  foldName,
  getOrCreate,
  type Schema,
  sumOf,
  type Table,
  type TableOpener,
  Text,
  TimeZone,
} from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import type { FileFormat, ReadRequest } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';
import { ColumnGuess, candidatesFor, valueTest } from '../text/guess.ts';
import { inArena } from '../text/in-arena.ts';
import { splitFile } from '../text/split-file.ts';
import { type TextRange, TextWindow, wholeFile } from '../text/text-window.ts';
import { emptyFiles, otherColumns } from './errors.ts';
import { findLayout, type Layout, type LayoutHints } from './layout.ts';
import type { CsvOptions } from './options.ts';
import { sampleReadings } from './sample.ts';
import { type CsvFile, type CsvPartition, type Misfit, module, scan } from './scan.ts';
import { Splitter } from './splitter.ts';

const PARTITION_SIZE = 4 << 20;
/** For the estimate of the number of rows. */
const USUAL_FIELD_SIZE = 8;

/** How many tables keep their layout, types and split points between queries. */
const REMEMBERED_TABLES = 32;

type ListedRequest = ReadRequest & { readonly files: readonly DataFile[] };

/** Columns are found by name. A declared schema goes by position unless the header has all of its names. */
function fieldsOf(
  range: TextRange,
  { names, hasHeader }: Layout,
  expected: readonly string[],
  schema?: Schema,
): number[] {
  const positions = new Map(names.map((name, field) => [foldName(name), field]));
  const byName = expected.map((name) => positions.get(foldName(name)) ?? -1);
  const isSameWidth = names.length === expected.length;
  if (hasHeader && !schema) return byName;
  if (!byName.includes(-1) && (isSameWidth || schema)) return byName;
  if (isSameWidth && (schema || !hasHeader)) return expected.map((_, field) => field);
  throw otherColumns({ path: range.file.path, found: names, expected });
}

/** The columns of all the headers. A file that shares none with those before it is taken for a mistake. */
function mergedNames(files: readonly Omit<CsvFile, 'fields'>[]): string[] {
  const names = new Map(files[0].layout.names.map((name) => [foldName(name), name]));
  for (const { range, layout } of files.filter((file) => file.layout.hasHeader)) {
    if (!layout.names.some((name) => names.has(foldName(name)))) {
      throw otherColumns({ path: range.file.path, found: layout.names, expected: [...names.values()] });
    }
    for (const name of layout.names) getOrCreate(names, foldName(name), () => name);
  }
  return [...names.values()];
}

async function findFiles(
  { paths, files: listed }: ListedRequest,
  hints: LayoutHints,
  signal: AbortSignal,
): Promise<{ names: readonly string[]; files: CsvFile[] }> {
  const found: Omit<CsvFile, 'fields'>[] = [];
  for (const file of listed) {
    signal.throwIfAborted();
    const range = wholeFile(file, hints.options.encoding);
    const layout = await inArena((arena) => findLayout(new TextWindow(range, arena, signal), hints));
    if (layout) found.push({ range, layout });
  }
  if (!hints.schema && found.length === 0) throw emptyFiles({ path: paths.join(', ') });
  const names = hints.schema?.map(({ name }) => name) ?? mergedNames(found);
  return {
    names,
    files: found.map((file) => ({ ...file, fields: fieldsOf(file.range, file.layout, names, hints.schema) })),
  };
}

async function rangesOf({ range, layout }: CsvFile): Promise<TextRange[]> {
  if (range.end <= PARTITION_SIZE) return [range];
  // The search for record ends knows nothing of other encodings, or of quotes in comments.
  if (range.encoding !== undefined || layout.dialect.comment !== '') return [range];
  return inArena(async (arena) => {
    const [window, splitter] = [new TextWindow(range, arena), new Splitter(layout.dialect, arena)];
    await window.skipToLine(layout.firstLine);
    return splitFile(window, PARTITION_SIZE, () => splitter.lastRecordEnd(window.start, window.end));
  });
}

async function openTable(
  request: ListedRequest,
  { signal, timeZone, revisions = [] }: Parameters<TableOpener>[0],
): Promise<Table<CsvPartition>> {
  const { paths, options: given, schema } = request;
  const options: CsvOptions = Object.keys(given).length > 0 ? (await import('./options.ts')).checkOptions(given) : {};
  const zone = TimeZone.of(timeZone);
  const anyType = candidatesFor(undefined, options, zone);
  const isValue = valueTest(anyType);
  const { names, files } = await findFiles(request, { options, schema, isValue }, signal);

  const guesses = names.map((_, column) => {
    const declared = schema?.[column].type ?? (options.inferSchema === false ? Text : undefined);
    return new ColumnGuess(declared ? candidatesFor(declared, options, zone) : anyType);
  });
  for (const { value, place } of revisions as readonly Misfit[]) {
    const file = files.find(({ range }) => range.file.path === place?.path);
    guesses[file?.fields.indexOf(file.layout.names.indexOf(String(place.column))) ?? -1]?.observe(value, () => place);
  }
  const readings = await inArena((arena) => sampleReadings(files, guesses, options, { arena, signal }));
  const splits = new Map<CsvFile, TextRange[]>();

  return {
    name: paths.map((path) => basename(path)).join(', '),
    schema: names.map((name, column) => ({ name, type: readings[column].type, nullable: true })),
    statistics: { rowCount: Math.ceil(sumOf(files, ({ range }) => range.end) / (USUAL_FIELD_SIZE * names.length)) },
    async partitions({ limit }) {
      const partitions: CsvPartition[] = [];
      for (const file of files) {
        // Splitting reads the whole file, which a query for the first few rows should not wait for.
        if (limit === undefined && !splits.has(file)) splits.set(file, await rangesOf(file));
        for (const range of splits.get(file) ?? [file.range]) partitions.push({ ...file, range, readings, timeZone });
      }
      return partitions;
    },
    scan,
    module,
  };
}

/** By everything that the table depends on, the files' versions too, with the least recently used first. */
const remembered = new Map<string, Table<CsvPartition>>();

export const format: FileFormat = {
  read: (request) => async (context) => {
    const listed = { ...request, files: request.files ?? (await listFiles(request.paths)) };
    if (listed.files.some(({ readHere }) => readHere)) return (await openTable(listed, context)) as Table;
    const key = JSON.stringify([listed, context.timeZone, context.revisions ?? []]);
    const table = remembered.get(key) ?? (await openTable(listed, context));
    remembered.delete(key);
    remembered.set(key, table);
    for (const oldest of [...remembered.keys()].slice(0, -REMEMBERED_TABLES)) remembered.delete(oldest);
    return { ...table } as Table;
  },
};
