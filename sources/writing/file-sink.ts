import { accessSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import {
  type Batch,
  foldName,
  getOrCreate,
  invalidArgument,
  type Sink,
  TimeZone,
  type WriteContext,
} from '../../core/connector/index.ts';
import { isRemote, publicPath } from '../stores/locations.ts';
import { checkAppendable } from './append-check.ts';
import { FileWriter, type WrittenFile } from './file-writer.ts';
import { formatOfName, isGzipped, openEncoder, WRITTEN_FORMATS, writtenFormat } from './formats.ts';
import { type FileJob, planJob, targetOf } from './job.ts';
import { splitByFolder } from './partitions.ts';
import { checkDataset, isTaken, place, publishDataset, publishFile, recover } from './publish.ts';
import { checkObjects, isObjectTaken, publishObjects } from './publish-objects.ts';

interface Receipt {
  readonly attempt: string;
  readonly files: readonly WrittenFile[];
}

function partName({ encoding }: FileJob, partition: number, id: string): string {
  const [extension] = writtenFormat(encoding.format).extensions;
  return `part-${String(partition).padStart(5, '0')}-${id}${extension}${isGzipped(encoding) ? '.gz' : ''}`;
}

export async function write(batches: AsyncIterable<Batch>, context: WriteContext<FileJob>): Promise<Receipt> {
  const { job, attempt, partition, arena } = context;
  const encoder = await openEncoder(job.encoding);
  const zone = TimeZone.of(context.timeZone);
  const writers = new Map<string, FileWriter>();
  function openWriter(path: string): FileWriter {
    // An attempt that was given up, and wakes after the write is over, must not bring its folder back.
    accessSync(job.staging);
    return new FileWriter(path, encoder);
  }
  for await (const batch of batches) {
    for (const [folder, rows] of splitByFolder(batch, job.schema, job.keys, zone)) {
      const path = join(job.staging, attempt, folder, partName(job, partition, attempt));
      getOrCreate(writers, folder, () => openWriter(path)).add(rows, arena);
    }
  }
  return { attempt, files: [...writers.values()].map((writer) => writer.finish()) };
}

async function joinFiles({ encoding }: FileJob, files: readonly WrittenFile[], ready: string): Promise<void> {
  if (files.length === 1) return renameSync(files[0].path, ready);
  const writer = new FileWriter(ready, await openEncoder(encoding));
  for (const file of files) {
    writer.addFile(file);
    rmSync(file.path);
    await setImmediate();
  }
  writer.finish();
}

async function gatherDataset(job: FileJob, receipts: readonly Receipt[], ready: string): Promise<void> {
  mkdirSync(ready);
  for (const { attempt, files } of receipts) {
    for (const { path } of files) place(path, join(ready, relative(join(job.staging, attempt), path)));
  }
  // With no rows, a file still tells readers the schema.
  if (job.keys.length === 0 && receipts.every(({ files }) => files.length === 0)) {
    await joinFiles(job, [], join(ready, partName(job, 0, job.encoding.id)));
  }
}

const removeStaging = ({ staging }: FileJob): void => rmSync(staging, { recursive: true, force: true });

/** Whoever asks for `report.xlsx` does not want a folder of Parquet. */
function folderFormat(path: string): string {
  const [extension] = /(?<=[^/\\])\.[a-z]+$/i.exec(path) ?? [];
  if (extension === undefined) return 'parquet';
  const formats = [...WRITTEN_FORMATS.keys()].join(', ');
  throw invalidArgument({
    detail: `${extension} files cannot be written, only ${formats}. For a folder, end the path with /`,
  });
}

/** One file if `path` has a format's extension, and otherwise a dataset folder. The format is Parquet by default. */
export function fileSink(path: string, formatName?: string): Sink<FileJob, Receipt> {
  if (path === '') throw invalidArgument({ detail: 'The path to write to is empty' });
  const isLocal = !isRemote(path);
  const format = foldName(formatName ?? formatOfName(path) ?? folderFormat(path));
  const exists = (): boolean | Promise<boolean> => (isLocal ? isTaken(path) : isObjectTaken(path));
  if (isLocal) recover(targetOf(path));
  return {
    name: `'${publicPath(path)}'`,
    module: import.meta.url,
    localPaths: [dirname(targetOf(path))],
    batchRows: writtenFormat(format).batchRows ?? 1,
    exists,
    async begin(request) {
      const job = await planJob(path, format, request);
      await openEncoder(job.encoding);
      if (!isLocal) await checkObjects(job);
      else if (!job.isOneFile) checkDataset(job);
      mkdirSync(dirname(job.staging), { recursive: true });
      mkdirSync(job.staging, { mode: 0o700 });
      return job;
    },
    write,
    async commit(job, receipts) {
      const ready = join(job.staging, 'ready');
      const written = receipts.flatMap(({ files }) => files);
      if (job.mode === 'append' && !job.isOneFile && written.length > 0 && (await exists()))
        await checkAppendable(job, written[0].path);
      await (job.isOneFile ? joinFiles(job, written, ready) : gatherDataset(job, receipts, ready));
      if (!isLocal) await publishObjects(job, ready);
      else if (job.isOneFile) publishFile(job, ready);
      else publishDataset(job, ready);
      removeStaging(job);
    },
    abort: removeStaging,
  };
}
