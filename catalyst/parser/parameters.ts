import { defineError } from '../../core/errors.ts';
import type { Argument, Cursor } from './cursor.ts';

const unboundParameter = defineError(
  'UNBOUND_SQL_PARAMETER',
  (p: { marker: string }) => `No value was given for the parameter ${p.marker}.`,
);

export const atParameter = (cursor: Cursor, ahead = 0): boolean =>
  cursor.peek(ahead).key === '?' || (cursor.peek(ahead).key === ':' && cursor.atName(ahead + 1));

/** Reads `?` or `:name`. An argument is always a value or a table, and is never parsed as SQL. */
export function parameter(cursor: Cursor): Argument {
  const first = cursor.next();
  const marker = first.key === '?' ? cursor.positionalCount++ : cursor.name();
  const argument = cursor.findArgument(marker);
  if (argument) return argument;
  throw unboundParameter(
    { marker: typeof marker === 'string' ? `:${marker}` : `number ${marker + 1}` },
    { at: cursor.originFrom(first) },
  );
}
