import type { DataType, Field } from '../../core/types.ts';
import type { Sql, SqlParameter } from './fragment.ts';

/** What the SQL writer must know of another system. */
export interface SqlDialect {
  quote(name: string): string;
  /** The marker of a parameter, with whatever cast gives it `type`. */
  parameter(number: number, type: DataType): string;
  /** Whether the system has this very value. */
  holds(parameter: SqlParameter): boolean;
  /** Text that compares by its UTF-8 bytes, trailing blanks included. */
  bytewise(text: Sql): Sql;
  /** A column of the result, in a form that reaches the client without loss. */
  output?(value: Sql, type: DataType): Sql;
  /** Where ORDER BY puts NULL when it is not told. */
  readonly sortsNullsLow: boolean;
  /** The most digits after the point that its arithmetic keeps. Leave it out if it has no exact decimals. */
  readonly maxScale?: number;
  /** Whether a join without an index takes less than quadratic time. */
  readonly hasHashJoins: boolean;
}

/** What a system does with a value just as Quern would. Each level includes those before it. */
export const Fidelity = { reads: 0, compares: 1, sorts: 2 } as const;
export type Fidelity = (typeof Fidelity)[keyof typeof Fidelity];

export interface SqlColumn extends Field {
  readonly fidelity: Fidelity;
  /** Turns the stored value into the one that Quern sees, where they differ. It keeps NULL as it is. */
  readonly convert?: ((stored: string) => string) | undefined;
  /** Values that are equal to Quern are equal as stored too and, unless they are text, have the same order. */
  readonly isSearchable?: boolean | undefined;
  /** An index starts with this column. */
  readonly hasIndex?: boolean | undefined;
}

export interface SqlTable {
  /** Its name as a statement spells it. */
  readonly reference: string;
  readonly columns: readonly SqlColumn[];
}
