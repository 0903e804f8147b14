import type { Layout, SortColumn } from '../../core/connector/layout.ts';
import type { Relation, StoredColumn } from './relations.ts';
import type { ExecuteImmediate, RoutineStatement, VariableStatement } from './routines.ts';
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

export interface CreateTable extends Described, Layout {
  readonly kind: 'createTable';
  readonly name: Name;
  readonly whenExists: WhenExists;
  readonly columns: readonly StoredColumn[];
  readonly format?: string | undefined;
  /** Gives the columns and the first rows. */
  readonly query?: Relation | undefined;
  /** Gives the columns. */
  readonly like?: Name | undefined;
}

export interface CreateProjection {
  readonly kind: 'createProjection';
  readonly projection: string;
  /** The table's. */
  readonly name: Name;
  readonly ifNotExists: boolean;
  /** By default all. */
  readonly columns: readonly string[] | undefined;
  readonly sortedBy: readonly SortColumn[];
  readonly segmentedBy?: readonly string[];
  readonly bucketCount?: number | undefined;
}

export interface DropProjection extends Pick<CreateProjection, 'projection' | 'name'> {
  readonly kind: 'dropProjection';
  readonly ifExists: boolean;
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
  | CreateProjection
  | DropProjection
  | { readonly kind: 'optimize'; readonly name: Name }
  | { readonly kind: 'vacuum'; readonly hours?: number }
  | Drop
  | { readonly kind: 'analyze'; readonly name: Name; readonly scans: boolean; readonly columns: readonly string[] }
  | Alter
  | { readonly kind: 'insert'; readonly inserts: readonly Insert[] }
  | { readonly kind: 'truncate'; readonly name: Name; readonly partition: PartitionSpec }
  | DatabaseStatement
  | SettingStatement
  | VariableStatement
  | RoutineStatement
  | ExecuteImmediate
  | Show
  | Describe
  | { readonly kind: 'refresh'; readonly name: Name }
  | { readonly kind: 'clearCache' }
  | {
      readonly kind: 'cache';
      readonly name: Name;
      readonly lazy: boolean;
      readonly query: Relation | undefined;
      readonly layout: Layout | undefined;
    }
  | { readonly kind: 'uncache'; readonly name: readonly string[]; readonly ifExists: boolean };

export type Alteration =
  | { readonly action: 'rename'; readonly to: Name }
  | ({ readonly action: 'redefine' } & Pick<CreateView, 'query' | 'text'>)
  | { readonly action: 'setProperties'; readonly properties: Properties }
  | { readonly action: 'unsetProperties'; readonly keys: readonly string[] }
  | { readonly action: 'addColumns'; readonly columns: readonly StoredColumn[] }
  | {
      readonly action: 'changeColumn';
      readonly column: string;
      readonly change: Pick<StoredColumn, 'default' | 'comment'>;
    }
  | { readonly action: 'dropPartition'; readonly partition: PartitionSpec; readonly ifExists: boolean };

export type Alter = { readonly kind: 'alter'; readonly what: 'table' | 'view'; readonly name: Name } & Alteration;

export type DatabaseStatement = { readonly kind: 'database'; readonly name: Name } & (
  | ({ readonly action: 'create'; readonly ifNotExists: boolean } & Described)
  | { readonly action: 'drop'; readonly ifExists: boolean; readonly cascade: boolean }
  | { readonly action: 'use' }
);

export type SettingStatement = { readonly kind: 'setting' } & (
  | { readonly action: 'set'; readonly key: string; readonly value: string }
  /** Without a key, these are about every setting. */
  | { readonly action: 'get' | 'reset'; readonly key?: string | undefined }
);

export type Listing =
  | 'catalogs'
  | 'currentDatabase'
  | 'databases'
  | 'tables'
  | 'views'
  | 'functions'
  | 'userFunctions'
  | 'systemFunctions'
  | 'columns'
  | 'partitions'
  | 'files'
  | 'properties';

export interface Show {
  readonly kind: 'show';
  readonly what: Listing;
  /** The database or the table whose parts are listed. */
  readonly name: Name;
  /** Alternatives between `|`, in which `*` is any text. For properties it is one key. */
  readonly pattern?: string | undefined;
  readonly partition?: PartitionSpec | undefined;
}

export type Describe = { readonly kind: 'describe' } & (
  | { readonly what: 'table' | 'database' | 'function'; readonly name: Name; readonly extended: boolean }
  | { readonly what: 'column'; readonly name: Name; readonly column: string }
  | { readonly what: 'query'; readonly query: Relation }
);
