/** Unresolved expressions, as the parser and the DataFrame API build them. */

import type { Origin } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import type { SqlFunction } from '../functions/definition.ts';
import type { TableFunction } from '../table-functions/definition.ts';
import type { Relation } from './relations.ts';
import type { WindowReference } from './windows.ts';

export interface Placed {
  readonly origin?: Origin | undefined;
}

export interface LiteralTerm extends Placed {
  readonly kind: 'literal';
  readonly value: Value;
  readonly type: DataType;
}

/** `TIMESTAMP '…'`, whose value depends on the time zone. */
export interface TypedTextTerm extends Placed {
  readonly kind: 'typedText';
  readonly text: string;
  readonly type: DataType;
}

/** A column, perhaps with qualifiers before it and struct fields after it. */
export interface NameTerm extends Placed {
  readonly kind: 'name';
  readonly parts: readonly string[];
  /** A DataFrame method's string before it was cut into parts. A column may have that very name, dots and all. */
  readonly whole?: string | undefined;
  /** Restricts the search to the columns that came through the relation with this tag. */
  readonly tag?: number | undefined;
  /** The column had the name in that relation, and may have got another since. */
  readonly isRenamable?: boolean;
}

export interface StarTerm extends Placed {
  readonly kind: 'star';
  readonly qualifier: readonly string[];
  readonly except?: readonly NameTerm[] | undefined;
}

/** A function or an operator. */
export interface CallTerm extends Placed {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Term[];
  /** Finds a function of the user's, which then needs no name in a catalog. */
  readonly find?: (() => SqlFunction | TableFunction) | undefined;
  /** If any argument is written `name => value`, the name of each. */
  readonly argumentNames?: readonly (string | undefined)[] | undefined;
  readonly distinct?: boolean | undefined;
  readonly withinGroup?: readonly OrderTerm[] | undefined;
  readonly filter?: Term | undefined;
  readonly ignoreNulls?: boolean | undefined;
  readonly over?: WindowReference | undefined;
}

export interface CastTerm extends Placed {
  readonly kind: 'cast';
  readonly term: Term;
  readonly type: DataType;
  readonly orNull?: boolean | undefined;
}

export interface AliasTerm extends Placed {
  readonly kind: 'alias';
  readonly term: Term;
  readonly name: string;
  /** `AS (a, b)`, for the columns of a generator. */
  readonly names?: readonly string[] | undefined;
}

export interface SubqueryTerm extends Placed {
  readonly kind: 'subquery';
  readonly form: 'scalar' | 'exists' | 'in';
  readonly query: Relation;
  /** For IN, the values to look for. */
  readonly args: readonly Term[];
}

/** `(x, y) -> body` */
export interface LambdaTerm extends Placed {
  readonly kind: 'lambda';
  readonly parameters: readonly string[];
  readonly body: Term;
}

export type Term =
  LiteralTerm | TypedTextTerm | NameTerm | StarTerm | CallTerm | CastTerm | AliasTerm | SubqueryTerm | LambdaTerm;

export interface OrderTerm {
  readonly term: Term;
  readonly descending: boolean;
  /** By default NULL is the least value. */
  readonly nullsFirst?: boolean | undefined;
}

export const literalTerm = (value: Value, type: DataType): LiteralTerm => ({ kind: 'literal', value, type });

export const nameTerm = (...parts: string[]): NameTerm => ({ kind: 'name', parts });

export const callTerm = (name: string, ...args: Term[]): CallTerm => ({ kind: 'call', name, args });

export const STAR: StarTerm = { kind: 'star', qualifier: [] };
