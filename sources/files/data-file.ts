import { closeSync, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { messageOf } from '../../core/connector/index.ts';
import { isRemote } from '../stores/locations.ts';
import { fileChanged, unreadableFile } from './errors.ts';
import { RemoteFile } from './remote-file.ts';

/** A file as it was when the query listed it. It is plain data, so it can be part of a partition. */
export interface DataFile {
  readonly path: string;
  readonly size: number;
  /** Changes whenever the contents do. */
  readonly version: string;
  /** The folders named like `year=2025` between the path that was asked for and the file. */
  readonly folders?: readonly string[];
  /** Only for a file that no other thread can read, as its URL is secret or its contents are in this one's memory. */
  readonly readHere?: (target: Uint8Array, position: number, signal?: AbortSignal) => Promise<void>;
}

/** The version of a file that is never written again under its name, and so needs no check. */
export const IMMUTABLE = 'immutable';

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** Takes the steps of a relative path, the last of which is the file. */
export const partitionFolders = (steps: readonly string[]): string[] =>
  steps.slice(0, -1).filter((step) => step.indexOf('=') > 0);

export const isGzip = ({ path }: DataFile): boolean => /\.gz$/i.test(path);

export interface OpenFile {
  /** Fills `target` with the bytes from `position` on, which must lie within the file's size. */
  read(target: Uint8Array, position: number): Promise<void>;
  /** Names the ranges in which `readNow` will be called, in place of any earlier ones. */
  prefetch(ranges: readonly ByteRange[]): Promise<void>;
  /** Reads without waiting, for a format that learns what it needs only when a batch's column is asked for. */
  readNow(target: Uint8Array, position: number): void;
  close(): void;
}

export const versionOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino}-${size}-${mtimeMs}-${ctimeMs}`;

export const openFile = (file: DataFile, signal?: AbortSignal): OpenFile =>
  isRemote(file.path) ? new RemoteFile(file, signal) : openLocalFile(file);

/** Local reads are synchronous: they mostly come from the page cache, and the thread has nothing else to do. */
function openLocalFile({ path, version }: DataFile): OpenFile {
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      throw unreadableFile({ path, reason: messageOf(cause) }, { cause });
    }
  };
  const descriptor = attempt(() => openSync(path, 'r'));
  function readNow(target: Uint8Array, position: number): void {
    let done = 0;
    for (let count = 1; count > 0 && done < target.length; done += count) {
      count = attempt(() => readSync(descriptor, target, done, target.length - done, position + done));
    }
    if (done < target.length || (version !== IMMUTABLE && versionOf(fstatSync(descriptor)) !== version))
      throw fileChanged({ path });
  }
  return {
    read: async (target, position) => readNow(target, position),
    prefetch: async () => undefined,
    readNow,
    close: () => closeSync(descriptor),
  };
}
