import { lazy } from '../../core/collections.ts';
import type { TableFunction } from './definition.ts';
import { GENERATORS } from './generators.ts';
import { range } from './range.ts';

/** By name. */
export const tableFunctions = lazy(
  (): ReadonlyMap<string, TableFunction> =>
    new Map([range, ...GENERATORS].map((definition) => [definition.name, definition])),
);

export const isGenerator = (name: string): boolean => tableFunctions().get(name)?.kind === 'generator';
