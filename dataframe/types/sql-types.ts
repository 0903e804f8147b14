/** SQL types as the compiler sees them, and the JavaScript values that they give. */
import type { TypeKind } from '../../core/types.ts';
import type { SqlMap, ValueOptions } from '../../core/values/to-js.ts';

/**
 * Besides the engine's kinds: `'safeint'` is a BIGINT that is always a `number`, `'int64'` one that is always a
 * `bigint`, and `'untyped'` a type that is known only when the query runs.
 */
export type SqlType = Exclude<TypeKind, 'array' | 'map' | 'struct'> | 'safeint' | 'int64' | 'untyped' | NestedType;

export type NestedType =
  | { readonly array: ColumnType }
  | { readonly map: readonly [key: ColumnType, value: ColumnType] }
  | { readonly struct: Columns };

/** A nullable column is written as in TypeScript: `'date' | null`. */
export type ColumnType = SqlType | null;

export type Columns = { readonly [name: string]: ColumnType };

export type UntypedColumns = { readonly [name: string]: 'untyped' | null };

export type Integral = 'tinyint' | 'smallint' | 'int' | 'bigint' | 'safeint' | 'int64';
export type Floating = 'float' | 'double';
export type Numeric = Integral | Floating | 'decimal';
export type Datetime = 'date' | 'timestamp' | 'timestamp_ntz';
export type Interval = 'interval' | 'year_month' | 'day_time';

/** A column of JavaScript numbers is BIGINT if all are whole, and DOUBLE if not. */
export type JsNumber = 'safeint' | 'double';

/** The options of a `Quern` that leaves the form of values alone. */
export type DefaultValues = Record<never, never>;

/** `Chosen` if the option `Name` is set to `Setting`, `Otherwise` if it is not, and both if the compiler cannot tell. */
type ByOption<V, Name extends keyof ValueOptions, Setting, Chosen, Otherwise> = Name extends keyof V
  ? Setting extends V[Name]
    ? Chosen | (V[Name] extends Setting ? never : Otherwise)
    : Otherwise
  : Otherwise;

interface ScalarValues<V> {
  untyped: unknown;
  void: null;
  boolean: boolean;
  tinyint: number;
  smallint: number;
  int: number;
  float: number;
  double: number;
  bigint: number | bigint;
  safeint: ByOption<V, 'bigints', 'always', number | bigint, number>;
  int64: bigint;
  decimal: ByOption<V, 'decimals', 'number', number, string>;
  string: string;
  binary: Uint8Array;
  date: string;
  timestamp: ByOption<V, 'timestamps', 'string', string, Date>;
  timestamp_ntz: string;
  interval: string;
  year_month: string;
  day_time: string;
}

export type JsValue<T, V = DefaultValues> = T extends keyof ScalarValues<V>
  ? ScalarValues<V>[T]
  : T extends { readonly array: infer Element }
    ? JsValue<Element, V>[]
    : T extends { readonly map: readonly [infer Key, infer Item] }
      ? SqlMap<JsValue<Key, V>, JsValue<Item, V>>
      : T extends { readonly struct: infer Fields }
        ? Row<Fields, V>
        : null;

/** A row as `collect()` gives it. */
export type Row<C, V = DefaultValues> = { -readonly [Name in keyof C]: JsValue<C[Name], V> } & {};

/** The SQL type that values of a JavaScript type are given. */
export type TypeOfValue<Value> = unknown extends Value
  ? 'untyped' | null
  : Value extends null | undefined
    ? null
    : Value extends boolean
      ? 'boolean'
      : Value extends string
        ? 'string'
        : Value extends number
          ? JsNumber
          : Value extends bigint
            ? 'bigint'
            : TypeOfObject<Value>;

type TypeOfObject<Value> = Value extends Date
  ? 'timestamp'
  : Value extends Uint8Array
    ? 'binary'
    : Value extends readonly (infer Element)[]
      ? { array: TypeOfValue<Element> }
      : Value extends ReadonlyMap<infer Key, infer Item>
        ? { map: [TypeOfValue<Key>, TypeOfValue<Item>] }
        : { struct: ColumnsOfObject<Value> };

export type ColumnsOfObject<Value> = [keyof Value] extends [never]
  ? UntypedColumns
  : { [Name in keyof Value & string]: TypeOfValue<Value[Name]> };

interface TypesByName {
  integer: 'int';
  long: 'bigint';
  short: 'smallint';
  byte: 'tinyint';
}

/** The type that a cast names. */
export type TypeOfName<Name extends string> = Name extends keyof TypesByName
  ? TypesByName[Name]
  : Name extends `decimal${string}`
    ? 'decimal'
    : Name extends Exclude<SqlType, NestedType>
      ? Name
      : 'untyped';
