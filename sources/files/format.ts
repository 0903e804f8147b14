import type { Schema, TableOpener } from '../../core/connector/index.ts';

export interface ReadRequest {
  readonly paths: readonly string[];
  /** As the user gave them; the format checks them. */
  readonly options: Readonly<Record<string, unknown>>;
  /** The columns, if the user declared them. */
  readonly schema?: Schema | undefined;
}

/** A kind of file. */
export interface FileFormat {
  read(request: ReadRequest): TableOpener;
}
