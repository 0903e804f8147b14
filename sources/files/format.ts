import type { Schema, TableOpener } from '../../core/connector/index.ts';
import type { DataFile } from './data-file.ts';

export interface ReadRequest {
  readonly paths: readonly string[];
  /** What `listFiles` gives for the paths, if that is known already. */
  readonly files?: readonly DataFile[];
  /** As the user gave them; the format checks them. */
  readonly options: Readonly<Record<string, unknown>>;
  /** The columns, if the user declared them. */
  readonly schema?: Schema | undefined;
}

/** A format's partitions each lie in one file and name it, so that they can be matched with partition folders. */
export type FilePartition = { readonly file: DataFile } | { readonly range: { readonly file: DataFile } };

/** A kind of file. */
export interface FileFormat {
  read(request: ReadRequest): TableOpener;
}
