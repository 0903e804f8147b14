/** The unresolved logical plan, as the parser and the DataFrame API build it. */

import type { TableOpener } from '../../core/connector/table.ts';
import type { Field, Schema } from '../../core/types.ts';
import type { SqlFunction } from '../functions/definition.ts';
import type { BatchTransform } from '../planner/physical-plan.ts';
import type { JoinMethod } from '../plans/hints.ts';
import type { JoinType } from '../plans/nodes.ts';
import type { Repartitioning } from '../plans/repartition.ts';
import type { TableFunction } from '../table-functions/definition.ts';
import type { DerivedRelation } from './derived.ts';
import type { GroupingSets } from './grouping-sets.ts';
import type { Routine } from './routines.ts';
import type { CallTerm, LiteralTerm, NameTerm, OrderTerm, Placed, Term } from './terms.ts';
import type { NamedWindow } from './windows.ts';

/** Where names of tables are looked up. Asked twice for one name or path, it gives the same relation. */
export interface Catalog {
  find(name: readonly string[]): Relation | undefined;
  /** The name with its catalog and database, by which a query may qualify the table's columns. */
  fullName?(name: readonly string[]): readonly string[];
  /** A function that the user has registered. */
  findFunction?(name: string): SqlFunction | TableFunction | undefined;
  /** A function that CREATE FUNCTION has made. Its name may have dots. */
  findRoutine?(name: string): Routine | undefined;
  /** The value of a variable, which is the same object until it is assigned. */
  findVariable?(name: string): LiteralTerm | undefined;
  /** For suggestions. */
  names(): readonly string[];
  /** The table for `FROM 'sales.csv'`, or with a format for ``FROM csv.`sales` ``; `undefined` for an unknown format. */
  findFile?(path: string, format?: string): Relation | undefined;
}

export interface TableRelation extends Placed {
  readonly kind: 'table';
  readonly name: readonly string[];
}

export interface FileRelation extends Placed {
  readonly kind: 'file';
  readonly path: string;
}

export interface SourceRelation extends Placed {
  readonly kind: 'source';
  readonly open: TableOpener;
  /** How CREATE TABLE has declared the columns. */
  readonly declared?: (() => readonly StoredColumn[]) | undefined;
  /** Changes when a statement writes to the source, so that caches of it are made again. */
  readonly version?: (() => number) | undefined;
}

/** Resolves the table names in `input` against `catalog`, apart from any query around it. */
export interface BoundRelation extends Placed {
  readonly kind: 'bound';
  readonly catalog: Catalog;
  readonly input: Relation;
  /** It is expected to run again with other values, so its plan is worth keeping. */
  readonly isPrepared?: boolean;
}

export interface ValuesRelation extends Placed {
  readonly kind: 'values';
  readonly rows: readonly (readonly Term[])[];
}

/** A table function, with the names that its alias gives. */
export interface FunctionRelation extends Placed {
  readonly kind: 'function';
  readonly call: CallTerm;
  readonly name?: string | undefined;
  readonly columns?: readonly string[] | undefined;
}

/** Joins each row of `input` to the rows that a generator gives for it. */
export interface GenerateRelation extends Omit<FunctionRelation, 'kind'> {
  readonly kind: 'generate';
  readonly input: Relation;
  readonly outer?: boolean | undefined;
  /** By default the new columns come last. They can be left out of `*`, or replace the columns of the arguments. */
  readonly placement?: 'hidden' | 'for arguments' | undefined;
}

export interface AliasRelation extends Placed {
  readonly kind: 'alias';
  readonly input: Relation;
  readonly name?: string | undefined;
  readonly columns?: readonly string[] | undefined;
}

/** Marks the columns of `input`, so that a name can ask for those of one DataFrame. */
export interface TaggedRelation extends Placed {
  readonly kind: 'tagged';
  readonly input: Relation;
  readonly tag: number;
}

export interface RepartitionRelation extends Placed, Repartitioning<Term> {
  readonly kind: 'repartition';
  readonly input: Relation;
}

export interface HintRelation extends Placed {
  readonly kind: 'hint';
  readonly input: Relation;
  readonly method: JoinMethod;
}

/** The query around it can learn nothing of the rows that `input` drops, even from an error. */
export interface BarrierRelation extends Placed {
  readonly kind: 'barrier';
  readonly input: Relation;
}

export interface FilterRelation extends Placed {
  readonly kind: 'filter';
  readonly input: Relation;
  readonly condition: Term;
}

export interface SelectRelation extends Placed {
  readonly kind: 'select';
  readonly input: Relation;
  readonly items: readonly Term[];
  readonly groupBy?: readonly (Term | GroupingSets)[] | undefined;
  readonly having?: Term | undefined;
  readonly windows?: readonly NamedWindow[] | undefined;
  readonly distinct?: boolean | undefined;
}

/** Keeps the columns of `input`, replacing those that have the name of an item and adding the others. */
export interface WithColumnsRelation extends Placed {
  readonly kind: 'withColumns';
  readonly input: Relation;
  readonly items: readonly (readonly [name: string, term: Term])[];
}

/** Gives columns new names, or with `null` drops them. */
export interface RenameRelation extends Placed {
  readonly kind: 'rename';
  readonly input: Relation;
  readonly changes: readonly (readonly [from: string, to: string | null])[];
}

/** Keeps the columns that `schema` declares, and fails unless they fit it. */
export interface ConformRelation extends Placed {
  readonly kind: 'conform';
  readonly input: Relation;
  readonly schema: Schema;
}

/** A column as CREATE TABLE declares it. */
export interface StoredColumn extends Field {
  readonly default?: Term | undefined;
  readonly comment?: string | undefined;
  /** For CHAR(n) and VARCHAR(n), which queries see as STRING. */
  readonly width?: { readonly kind: 'char' | 'varchar'; readonly length: number } | undefined;
}

/** The rows of `input` as INSERT stores them: with the table's columns, in its order and of its types. */
export interface StoreRelation extends Placed {
  readonly kind: 'store';
  readonly input: Relation;
  readonly columns: readonly StoredColumn[];
  /** The columns that `input` fills. By default it fills them in order, leaving out those that are `fixed`. */
  readonly targets?: readonly string[] | 'byName' | undefined;
  /** The values that a PARTITION clause gives, by folded name. */
  readonly fixed?: ReadonlyMap<string, Term> | undefined;
}

export interface JoinRelation extends Placed {
  readonly kind: 'join';
  readonly type: Exclude<JoinType, 'mark'>;
  readonly left: Relation;
  readonly right: Relation;
  readonly on?: Term | undefined;
  readonly using?: readonly string[] | 'natural' | undefined;
  /** `right` may use the columns of `left`. */
  readonly lateral?: boolean | undefined;
  /** A column whose name an earlier one has gets a suffix, as it does in a row. */
  readonly suffixesRepeats?: boolean | undefined;
}

export interface SetRelation extends Placed {
  readonly kind: 'set';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly inputs: readonly Relation[];
}

export interface SortRelation extends Placed {
  readonly kind: 'sort';
  readonly input: Relation;
  readonly orders: readonly OrderTerm[];
}

export interface LimitRelation extends Placed {
  readonly kind: 'limit';
  readonly input: Relation;
  readonly count?: Term | undefined;
  readonly offset?: Term | undefined;
}

export interface PivotRelation extends Placed {
  readonly kind: 'pivot';
  readonly input: Relation;
  /** By default, all the columns that are not otherwise used. */
  readonly groupBy?: readonly Term[] | undefined;
  readonly aggregates: readonly Term[];
  readonly keys: readonly Term[];
  /** Each gives a column for every aggregate. With several keys it is a struct. */
  readonly values: readonly Term[];
}

export interface UnpivotRelation extends Placed {
  readonly kind: 'unpivot';
  readonly input: Relation;
  readonly labelName: string;
  readonly valueNames: readonly string[];
  /** Each gives a row, with one of its columns for every value. */
  readonly items: readonly { readonly columns: readonly NameTerm[]; readonly label?: string | undefined }[];
  readonly includesNulls: boolean;
}

/** A pipe operator that computes columns. `select` reads `input` as `PIPE_INPUT`. */
export interface PipeRelation extends Placed {
  readonly kind: 'pipe';
  readonly input: Relation;
  readonly operator: 'SELECT' | 'EXTEND' | 'SET' | 'DROP' | 'AGGREGATE';
  readonly select: SelectRelation;
}

export const PIPE_INPUT: TableRelation = { kind: 'table', name: ['|>'] };

export interface CommonTable extends AliasRelation {
  readonly name: string;
  /** How deep a recursion may go. */
  readonly maxLevels?: number | undefined;
}

export interface WithRelation extends Placed {
  readonly kind: 'with';
  readonly definitions: readonly CommonTable[];
  readonly recursive?: boolean | undefined;
  readonly input: Relation;
}

/** Replaces the rows of `input` by those that JavaScript makes of them. */
export interface TransformRelation extends Placed {
  readonly kind: 'transform';
  readonly input: Relation;
  readonly name: string;
  readonly schema: Schema;
  /** Whether each row's result depends on that row alone. */
  readonly isRowWise: boolean;
  readonly transformFor: (input: Schema) => BatchTransform;
}

export type Relation =
  | DerivedRelation
  | TransformRelation
  | TableRelation
  | FileRelation
  | SourceRelation
  | BoundRelation
  | ValuesRelation
  | FunctionRelation
  | GenerateRelation
  | AliasRelation
  | TaggedRelation
  | HintRelation
  | BarrierRelation
  | RepartitionRelation
  | FilterRelation
  | SelectRelation
  | WithColumnsRelation
  | RenameRelation
  | ConformRelation
  | StoreRelation
  | JoinRelation
  | SetRelation
  | SortRelation
  | LimitRelation
  | PivotRelation
  | UnpivotRelation
  | PipeRelation
  | WithRelation;

/** What a SELECT without FROM reads. */
export const ONE_ROW: ValuesRelation = { kind: 'values', rows: [[]] };
