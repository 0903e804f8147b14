import type { DataType } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import type { CallShape, CallSite } from '../codegen/call-site.ts';
import type { HostFunction } from '../codegen/host-call.ts';
import type { Bytes, Payload, SqlValue } from '../codegen/sql-value.ts';
import type { Call, Expression } from '../expressions/expression.ts';
import type { Signature } from './signature.ts';
import type { WindowView } from './window/view.ts';

/** What the meaning of a query depends on, besides its text and its tables. */
export interface QueryContext {
  readonly timeZone: string;
  /** When the query started, in microseconds since 1970. */
  readonly now: bigint;
  /** The current database, if it is not the default. */
  readonly database?: string | undefined;
}

/** An argument of an example that no JavaScript value spells. */
export class SqlText {
  constructor(readonly text: string) {}
}

export const sql = (text: string): SqlText => new SqlText(text);

/** Arguments and result as users write and see them in JavaScript. An aggregate's arguments are arrays, by column. */
export type Example = {
  readonly args: readonly unknown[];
  readonly withinGroup?: readonly unknown[];
  /** For a window function, the sort key of each row. It gives a value for each. */
  readonly orderBy?: readonly unknown[];
} & ({ readonly gives: unknown } | { readonly fails: string });

interface Documented {
  /** As SQL spells it, in lower case. */
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly signature: Signature;
  /** Left out for a function that only the engine calls, and that queries cannot name. */
  readonly doc?: string;
  /** Each runs as a test. */
  readonly examples?: readonly Example[];
  /** Replaces the call by another expression, or gives `undefined` to keep it. It runs before `signature.coerce`. */
  readonly rewrite?: (args: readonly Expression[], context: QueryContext) => Expression | undefined;
}

/** Emits the code of an argument. A lambda is given the values of its parameters. */
export type LazyArgument = (...parameters: SqlValue[]) => SqlValue;

/** A scalar function. Unless it is always rewritten, it has exactly one of `emit`, `emitLazily`, `impl` and `prepare`. */
export interface ScalarFunction extends Documented {
  readonly kind: 'scalar';
  /** By default a NULL argument gives NULL, and the function sees only values. With `'handle'` it sees NULLs too. */
  readonly nulls?: 'propagate' | 'handle';
  /** Whether the result can be NULL. By default it can if an argument can. */
  readonly nullable?: boolean | ((args: readonly Expression[]) => boolean);
  /** It never fails, whatever its arguments hold, so it may be moved ahead of filters and run on a NULL's payload. */
  readonly safe?: boolean | ((call: Call) => boolean);
  /** It may give different results for the same arguments. */
  readonly volatile?: boolean;
  /** It is staged, but like a host function worth running only once for each value of a column that has few. */
  readonly costly?: boolean;
  /** A staged function. It gets payloads, or `SqlValue`s if it handles NULLs. */
  readonly emit?: (site: CallSite, ...args: never[]) => Payload | SqlValue;
  /** A staged function that decides which of its arguments are evaluated. */
  readonly emitLazily?: (site: CallSite, args: readonly LazyArgument[]) => SqlValue;
  /** A host function over exact values. It fails by throwing a `QuernError`. */
  readonly impl?: HostFunction;
  /** A host function that depends on types, constants or the time zone. It must keep no state between rows. */
  readonly prepare?: (shape: CallShape) => HostFunction;
}

/** One part of an aggregate's state for a group. It starts as NULL, with a payload of zero. */
export interface Slot {
  get(): SqlValue;
  set(value: SqlValue): void;
  /** For a BINARY slot that is never `set`. It takes amortized time by the bytes added, and changes no earlier byte. */
  append(bytes: Bytes): void;
}

/** How rows fold into a group's state, in generated code. */
export interface Fold {
  /**
   * A slot that is not nullable starts at zero. Partial results cross an exchange as these columns.
   * `alwaysUpdated` says that no group's state stays as it starts.
   */
  state(
    argTypes: readonly DataType[],
    alwaysUpdated: boolean,
  ): readonly { readonly type: DataType; readonly nullable: boolean }[];
  /** Adds one row, whose arguments are `site.args`. */
  update(site: CallSite, state: readonly Slot[]): void;
  /** Adds another state of the same group, which is `site.args`. */
  merge(site: CallSite, state: readonly Slot[]): void;
  /** The result, from the columns of the state. By default it is the first of them. */
  finish?(state: readonly Expression[], type: DataType): Expression;
}

export interface GroupOrder {
  readonly expression: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** An aggregate function. Unless it is always rewritten to an expression over other aggregates, it has a `fold`. */
export interface AggregateFunction extends Documented {
  readonly kind: 'aggregate';
  /** By default rows with a NULL argument are skipped. */
  readonly nulls?: 'skip' | 'handle';
  /** The result for no rows, if that is not NULL. */
  readonly empty?: Value;
  /** Repeating a row does not change the result. */
  readonly ignoresDuplicates?: boolean;
  /** The result depends on the order of the rows. */
  readonly orderSensitive?: boolean;
  /** Over a window it takes neither ORDER BY nor a frame. */
  readonly needsWholePartition?: boolean;
  /** In place of `rewrite`, for a function that takes WITHIN GROUP. Without that clause there are no `orders`. */
  readonly withinGroup?: (args: readonly Expression[], orders: readonly GroupOrder[], distinct: boolean) => Expression;
  readonly fold?: Fold;
}

/** A function that exists only over an ordered window. */
export interface WindowFunction extends Documented {
  readonly kind: 'window';
  /** It gives the first argument of some row, or else NULL, and takes IGNORE NULLS. */
  readonly picksValue?: boolean;
  /** By default it sees the whole partition, and takes no frame. */
  readonly usesFrame?: boolean;
  readonly emit: (view: WindowView, type: DataType) => Payload | SqlValue;
}

export type SqlFunction = ScalarFunction | AggregateFunction | WindowFunction;

export const defineScalar = (definition: Omit<ScalarFunction, 'kind'>): ScalarFunction => ({
  kind: 'scalar',
  ...definition,
});

export const defineAggregate = (definition: Omit<AggregateFunction, 'kind'>): AggregateFunction => ({
  kind: 'aggregate',
  ...definition,
});

export const defineWindow = (definition: Omit<WindowFunction, 'kind'>): WindowFunction => ({
  kind: 'window',
  ...definition,
});
