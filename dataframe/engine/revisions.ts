import { isDeepStrictEqual } from 'node:util';
import { revisionOf } from '../../core/connector/table.ts';
import { QuernError } from '../../core/errors.ts';
import type { OpenTables } from './open-tables.ts';

/** Whether a query names a column or a field that its tables lack. */
export const isUnknownName = (error: unknown): boolean =>
  error instanceof QuernError && /^(UNRESOLVED_(USING_)?COLUMN|FIELD_NOT_FOUND)/.test(error.code);

/** Plans and uses a query, and starts again each time that a source asks for a revision which it has not yet had. */
export async function withRevisions<Query extends { readonly tables?: OpenTables }, T>(
  plan: (revisions: unknown[]) => Promise<Query>,
  use: (query: Query) => Promise<T>,
): Promise<T> {
  const revisions: unknown[] = [];
  for (;;) {
    let query: Query | undefined;
    try {
      query = await plan(revisions);
      return await use(query);
    } catch (error) {
      const revision = revisionOf(error);
      if (revision === undefined || revisions.some((earlier) => isDeepStrictEqual(earlier, revision))) throw error;
      revisions.push(revision);
    } finally {
      await query?.tables?.close();
    }
  }
}

/** Runs a generator up to its first value, so that it fails now if it fails before that. */
export async function started<T>(generator: AsyncGenerator<T>): Promise<AsyncGenerator<T>> {
  const held = [await generator.next()];
  return {
    next: async () => held.pop() ?? generator.next(),
    return(value) {
      held.pop();
      return generator.return(value);
    },
    throw: (error) => generator.throw(error),
    [Symbol.asyncIterator]() {
      return this;
    },
  } as AsyncGenerator<T>;
}
