import type { DataFile } from '../files/data-file.ts';

/**
 * A place where files live. Paths are whole, as in `/data/a.csv` or `s3://bucket/a.csv`. A store finds its own
 * credentials on the thread that uses it, so they are never part of a path or a `DataFile`.
 */
export interface Store {
  /** Nothing, if there is no such file. A folder is not a file. */
  stat(path: string, signal?: AbortSignal): Promise<DataFile | undefined>;
  /** Every file under a folder, at any depth, in order of path. A missing folder is empty. */
  list(folder: string, signal?: AbortSignal): Promise<DataFile[]>;
  /** Fills `target` with the bytes from `position` on. It fails if the file is no longer of that version. */
  read(file: DataFile, target: Uint8Array, position: number, signal?: AbortSignal): Promise<void>;
  /** Readers see the old contents or the new, never a part. `fs.openAsBlob` makes a Blob of a large local file. */
  put(path: string, contents: Uint8Array | Blob): Promise<void>;
  /** The same unless the file exists, and tells whether it was written. Of writers that race, one wins. */
  putIfAbsent(path: string, contents: Uint8Array | Blob): Promise<boolean>;
  /** A missing file is no error. */
  delete(path: string): Promise<void>;
}

export const asBlob = (contents: Uint8Array | Blob): Blob =>
  contents instanceof Blob ? contents : new Blob([contents as Uint8Array<ArrayBuffer>]);

export const byPath = (a: DataFile, b: DataFile): number => Number(a.path > b.path) - Number(a.path < b.path);
