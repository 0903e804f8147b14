import type { DataType } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';

export interface SqlParameter {
  readonly value: Value;
  readonly type: DataType;
}

/** A piece of a statement. Values stay apart from the text, and are numbered only once the whole is put together. */
export type Sql = readonly (string | SqlParameter)[];

/** Strings go in as SQL text, so names must be quoted first. */
export const sql = (texts: TemplateStringsArray, ...parts: readonly (Sql | string)[]): Sql =>
  texts.flatMap((text, i) => [text, ...(typeof parts[i] === 'string' ? [parts[i]] : (parts[i] ?? []))]);

export const joinSql = (parts: readonly Sql[], separator: string): Sql =>
  parts.flatMap((part, i) => (i === 0 ? part : [separator, ...part]));

export interface SqlStatement {
  readonly text: string;
  readonly parameters: readonly SqlParameter[];
}

/** `marker` spells the parameter of a number, counting from 1. */
export function statementOf(fragment: Sql, marker: (number: number, type: DataType) => string): SqlStatement {
  const parameters: SqlParameter[] = [];
  const texts = fragment.map((part) => (typeof part === 'string' ? part : marker(parameters.push(part), part.type)));
  return { text: texts.join(''), parameters };
}
