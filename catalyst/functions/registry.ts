import { lazy } from '../../core/collections.ts';
import { invariant } from '../../core/errors.ts';
import type { AggregateFunction, ScalarFunction, SqlFunction, WindowFunction } from './definition.ts';
import { families } from './families.ts';

const isDefinition = (exported: unknown): exported is SqlFunction =>
  typeof exported === 'object' && exported !== null && 'signature' in exported;

/** Every function that the families export. It is lazy because functions call each other through this module. */
export const builtInFunctions = lazy((): SqlFunction[] =>
  families().flatMap((family) => Object.values(family).filter(isDefinition)),
);

const byName = lazy(() => {
  const functions = new Map<string, SqlFunction>();
  for (const definition of builtInFunctions()) {
    for (const name of [definition.name, ...(definition.aliases ?? [])]) {
      invariant(!functions.has(name), `The function ${name} is defined twice`);
      functions.set(name, definition);
    }
  }
  return functions;
});

export const findFunction = (name: string): SqlFunction | undefined => byName().get(name);

export const publicFunctionNames = (): string[] => [...byName()].filter(([, { doc }]) => doc).map(([name]) => name);

export function scalarFunction(name: string): ScalarFunction {
  const definition = findFunction(name);
  invariant(definition?.kind === 'scalar', 'An expression calls an unknown scalar function');
  return definition;
}

export function aggregateFunction(name: string): AggregateFunction {
  const definition = findFunction(name);
  invariant(definition?.kind === 'aggregate', 'An expression calls an unknown aggregate function');
  return definition;
}

export function windowFunction(name: string): WindowFunction {
  const definition = findFunction(name);
  invariant(definition?.kind === 'window', 'An expression calls an unknown window function');
  return definition;
}
