import type { Relation, StoredColumn } from './relations.ts';
import type { Term } from './terms.ts';

/** `table`, `database.table` or `catalog.database.table`. */
export type Name = readonly string[];

export type Properties = ReadonlyMap<string, string>;

/** What CREATE does when the name is taken. */
export type WhenExists = 'fail' | 'ignore' | 'replace';

export interface Described {
  readonly comment?: string | undefined;
  readonly properties?: Properties | undefined;
}

export interface CreateView extends Described {
  readonly kind: 'createView';
  readonly name: Name;
  readonly lifetime: 'temporary' | 'global' | 'permanent';
  readonly whenExists: WhenExists;
  readonly columns?: readonly { readonly name: string; readonly comment?: string | undefined }[] | undefined;
  readonly query: Relation;
  readonly text?: string | undefined;
}

export interface CreateTable extends Described {
  readonly kind: 'createTable';
  readonly name: Name;
  readonly whenExists: WhenExists;
  readonly columns: readonly StoredColumn[];
  readonly partitionedBy: readonly string[];
  readonly format?: string | undefined;
  /** Gives the columns and the first rows. */
  readonly query?: Relation | undefined;
  /** Gives the columns. */
  readonly like?: Name | undefined;
}

export interface Drop {
  readonly kind: 'drop';
  readonly what: 'table' | 'view';
  readonly name: Name;
  readonly ifExists: boolean;
}

/** `PARTITION (year = 2020, month)` */
export type PartitionSpec = readonly { readonly column: string; readonly value: Term | undefined }[];

export interface Insert {
  readonly kind: 'insert';
  readonly name: Name;
  readonly overwrite: boolean;
  readonly partition: PartitionSpec;
  /** By default the query's columns go to the table's by position. */
  readonly columns: readonly string[] | 'byName' | undefined;
  readonly query: Relation;
}

/** Only `analyze` runs the query. `analyzed` and `optimized` are the logical plan before and after the optimizer. */
export type ExplainMode = 'physical' | 'extended' | 'cost' | 'rules' | 'analyze' | 'analyzed' | 'optimized';

export type Statement =
  | { readonly kind: 'query'; readonly query: Relation }
  | { readonly kind: 'explain'; readonly query: Relation; readonly mode: ExplainMode }
  | CreateView
  | CreateTable
  | Drop
  | Insert
  | { readonly kind: 'analyze'; readonly name: Name; readonly scans: boolean; readonly columns: readonly string[] }
  | { readonly kind: 'cache'; readonly name: readonly string[]; readonly query: Relation | undefined }
  | { readonly kind: 'uncache'; readonly name: readonly string[]; readonly ifExists: boolean };
