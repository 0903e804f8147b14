/** The types of the parts of arrays, maps and structs. */
import type { Column } from '../frames/column.ts';
import type { ColumnType, SqlType } from './sql-types.ts';

type Unknown = 'untyped' | null;

export type ElementOf<T> = T extends { readonly array: infer Element extends ColumnType } ? Element : Unknown;

export type KeyOf<T> = T extends { readonly map: readonly [infer Key extends ColumnType, unknown] } ? Key : Unknown;

export type ValueOf<T> = T extends { readonly map: readonly [unknown, infer Item extends ColumnType] } ? Item : Unknown;

export type ItemOf<T> = T extends { readonly array: unknown } ? ElementOf<T> : ValueOf<T>;

export type FieldName<T> = T extends { readonly struct: infer Fields } ? keyof Fields & string : string;

export type FieldOf<T, Name> = T extends { readonly struct: infer Fields } ? Fields[Name & keyof Fields] : Unknown;

export type ColumnFor<T> = Column<Extract<T, SqlType>, null extends T ? true : false>;

type Flat<T> = { [N in keyof T]: T[N] };

type Path = `${string}.${string}`;

export type FieldPath<T> = FieldName<T> | Path;

/** The types do not follow a path into an inner struct. */
type Changed<T, Name, Added> = T extends { readonly struct: infer Fields }
  ? [Extract<Name, Path>] extends [never]
    ? { readonly struct: Flat<Omit<Fields, Name & string> & Added> }
    : 'untyped'
  : 'untyped';

export type WithField<T, Name extends string, Value> = Extract<Changed<T, Name, { [_ in Name]: Value }>, SqlType>;

export type WithoutFields<T, Names> = Extract<Changed<T, Names, unknown>, SqlType>;
