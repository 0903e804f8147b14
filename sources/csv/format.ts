import { basename } from 'node:path';
import { foldName, getOrCreate, sumOf, type Table, Text, TimeZone } from '../../core/connector/index.ts';
import { badRowsFor, REJECTS_SCHEMA } from '../text/bad-rows.ts';
import { ColumnGuess, candidatesFor, valueTest } from '../text/guess.ts';
import { inArena } from '../text/in-arena.ts';
import { type ListedRequest, type OpenContext, rememberingFormat } from '../text/remembered.ts';
import { type TextRange, TextWindow, wholeFile } from '../text/text-window.ts';
import { emptyFiles, otherColumns } from './errors.ts';
import { fieldsOf } from './fields.ts';
import { findLayout, type LayoutHints } from './layout.ts';
import type { CsvOptions } from './options.ts';
import { type BadCut, rangesOf } from './ranges.ts';
import { sampleReadings } from './sample.ts';
import { type CsvFile, type CsvPartition, type Misfit, module, scan } from './scan.ts';

/** For the estimate of the number of rows. */
const USUAL_FIELD_SIZE = 8;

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
    files: found.map((file) => ({
      ...file,
      fields: fieldsOf({ ...file.layout, path: file.range.file.path }, names, hints.schema !== undefined),
    })),
  };
}

async function openTable(
  request: ListedRequest,
  { signal, timeZone, revisions = [] }: OpenContext,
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
  // What was found in parts that were cut wrongly may not be values of the table at all.
  const badCut = (revisions as readonly BadCut[]).findIndex(({ cutFile }) =>
    files.some(({ range }) => range.file.path === cutFile),
  );
  for (const { value, place } of revisions.slice(badCut + 1) as readonly Misfit[]) {
    const file = files.find(({ range }) => range.file.path === place?.path);
    guesses[file?.fields.indexOf(file.layout.names.indexOf(String(place.column))) ?? -1]?.observe(value, () => place);
  }
  const readings = await inArena((arena) => sampleReadings(files, guesses, options, { arena, signal }));
  const badRows = badRowsFor(options);
  const mayProbe = badCut < 0 && !options.multiLine;
  const splits = new Map<CsvFile, TextRange[]>();

  return {
    name: paths.map((path) => basename(path)).join(', '),
    schema: options.rejects
      ? REJECTS_SCHEMA
      : names.map((name, column) => ({ name, type: readings[column].type, nullable: true })),
    statistics: { rowCount: Math.ceil(sumOf(files, ({ range }) => range.end) / (USUAL_FIELD_SIZE * names.length)) },
    async partitions({ limit }) {
      const partitions: CsvPartition[] = [];
      for (const file of files) {
        // A query for the first few rows should not wait for the splitting, and bad quotes would mislead it.
        const isWhole = limit !== undefined || badRows !== undefined;
        if (!isWhole && !splits.has(file)) splits.set(file, await rangesOf(file.range, file.layout, mayProbe));
        const ranges = splits.get(file) ?? [file.range];
        const isProbed = mayProbe && ranges.length > 1;
        for (const range of ranges) partitions.push({ ...file, range, readings, timeZone, isProbed, badRows });
      }
      return partitions;
    },
    scan,
    module,
  };
}

export const format = rememberingFormat(openTable);
