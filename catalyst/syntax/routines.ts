/** What SQL can define for itself: variables and functions. */
import type { DataType, Schema } from '../../core/types.ts';
import type { Catalog, Relation } from './relations.ts';
import type { Name, WhenExists } from './statements.ts';
import type { Term } from './terms.ts';

export interface RoutineParameter {
  readonly name: string;
  readonly type: DataType;
  readonly default?: Term | undefined;
}

/** Without RETURNS, the result has the types of the body. */
export type RoutineBody =
  | { readonly gives: 'value'; readonly body: Term; readonly type: DataType | undefined }
  | { readonly gives: 'rows'; readonly body: Relation; readonly columns: Schema | undefined };

export type RoutineDefinition = RoutineBody & {
  readonly name: Name;
  readonly parameters: readonly RoutineParameter[];
  readonly comment?: string | undefined;
  /** What follows the name in CREATE FUNCTION. */
  readonly text: string;
};

/** A function that is written in SQL. The names in its body are looked up in `catalog`. */
export type Routine = RoutineDefinition & { readonly catalog: Catalog };

export type RoutineStatement = { readonly kind: 'routine'; readonly isTemporary: boolean } & (
  | { readonly action: 'create'; readonly whenExists: WhenExists; readonly definition: RoutineDefinition }
  | { readonly action: 'drop'; readonly name: Name; readonly ifExists: boolean }
);

export type VariableStatement = { readonly kind: 'variable' } & (
  | {
      readonly action: 'declare';
      readonly names: readonly Name[];
      readonly replace: boolean;
      readonly type: DataType | undefined;
      readonly default: Term | undefined;
    }
  /** A value that is `undefined` stands for DEFAULT. */
  | { readonly action: 'set'; readonly assignments: readonly (readonly [Name, Term | undefined])[] }
  | { readonly action: 'setFromQuery'; readonly names: readonly Name[]; readonly query: Relation }
  | { readonly action: 'drop'; readonly name: Name; readonly ifExists: boolean }
);

export interface ExecuteImmediate {
  readonly kind: 'execute';
  readonly text: Term;
  readonly into: readonly Name[] | undefined;
  readonly using: readonly Term[];
}
