const MAX_ENTRIES = 4096;

const compiled = new Map<string, unknown>();

/**
 * The thread's compiled code for `shape`, which must name everything that `compile` depends on.
 * The least recently used entries go first.
 */
export function cachedByShape<T>(shape: string, compile: () => T): T {
  const entry = (compiled.get(shape) as T | undefined) ?? compile();
  compiled.delete(shape);
  compiled.set(shape, entry);
  if (compiled.size > MAX_ENTRIES) compiled.delete(compiled.keys().next().value as string);
  return entry;
}
