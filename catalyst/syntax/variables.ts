import { sameName } from '../../core/names.ts';
import type { Catalog } from './relations.ts';
import type { LiteralTerm } from './terms.ts';

const QUALIFIERS = [['system', 'session'], ['session'], []];

/** The ways to read `parts` as a variable's own name and then fields, with the longest qualifier first. */
export const variablePaths = (parts: readonly string[]): (readonly string[])[] =>
  QUALIFIERS.filter(
    (qualifier) => qualifier.length < parts.length && qualifier.every((part, i) => sameName(part, parts[i])),
  ).map((qualifier) => parts.slice(qualifier.length));

export function variableNamed(
  parts: readonly string[],
  catalog: Catalog,
): { value: LiteralTerm; fields: string[] } | undefined {
  for (const [name, ...fields] of variablePaths(parts)) {
    const value = catalog.findVariable?.(name);
    if (value) return { value, fields };
  }
  return undefined;
}
