/** The ways in which a connector hands its tables to Quern. */
import type { output, ZodObject } from 'zod';
import type { Schema } from '../types.ts';
import type { RowTable } from './rows.ts';
import type { Table, TableOpener } from './table.ts';

/** Changes whenever a table written for the version before would be misread. */
export const CONTRACT_VERSION = 1;

/** A table, or a function that opens one for each query. */
export type Source<T = Table | RowTable> = T | ((context: Parameters<TableOpener>[0]) => T | Promise<T>);

/** Tables by name, for `quern.attach`. */
export interface TableCatalog {
  tableNames(schema?: string): readonly string[] | Promise<readonly string[]>;
  table(path: readonly [table: string] | readonly [schema: string, table: string]): Source;
}

/** What `quern.read.format(name)` reads, once it is in the `formats` option. */
export interface SourceFormat<Options extends ZodObject = ZodObject> {
  /** Users may write their names in any letter case. Without this, the format takes no options. */
  readonly options?: Options;
  read(request: {
    /** What was given to `load`, if anything. */
    readonly paths: readonly string[];
    readonly options: output<Options>;
    /** The columns, if the user declared them. */
    readonly schema?: Schema | undefined;
  }): Source;
}

/** Gives `read` the types of the options. */
export const defineFormat = <Options extends ZodObject>(format: SourceFormat<Options>): SourceFormat<Options> => format;
