import { nameTerm, type Term } from '../catalyst/syntax/terms.ts';

const NAME_PART = /`((?:[^`]|``)*)`|[^.]+/g;

/** Reads `name`, `table.name` and `table.*`. Backticks keep a dot within a name. */
export function parseName(text: string): Term {
  const matches = [...text.matchAll(NAME_PART)];
  const parts = matches.map(([part, quoted]) => quoted?.replaceAll('``', '`') ?? part);
  if (matches.at(-1)?.[0] === '*') return { kind: 'star', qualifier: parts.slice(0, -1) };
  return parts.length === 0 || parts[0] === text ? nameTerm(text) : { ...nameTerm(...parts), whole: text };
}
