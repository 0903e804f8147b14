import type { SqlFunction } from '../../catalyst/functions/definition.ts';
import { dropField, withField } from '../../catalyst/functions/nested/field-updates.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import { callTerm, nameTerm, type Term } from '../../catalyst/syntax/terms.ts';

const NAME_PART = /`((?:[^`]|``)*)`|[^.]+/g;

const partsOf = (text: string): string[] =>
  [...text.matchAll(NAME_PART)].map(([part, quoted]) => quoted?.replaceAll('``', '`') ?? part);

/** Reads `name`, `table.name` and `table.*`. Backticks keep a dot within a name. */
export function parseName(text: string): Term {
  const parts = partsOf(text);
  if (text.match(NAME_PART)?.at(-1) === '*') return { kind: 'star', qualifier: parts.slice(0, -1) };
  return parts.length === 0 || parts[0] === text ? nameTerm(text) : { ...nameTerm(...parts), whole: text };
}

const calling = (definition: SqlFunction, ...args: Term[]): Term => ({
  ...callTerm(definition.name, ...args),
  find: () => definition,
});

/** Gives the field at `path` a value, or without one drops it. */
export function changeField(root: Term, path: string, value?: Term): Term {
  function within(struct: Term, [part = path, ...rest]: readonly string[]): Term {
    const name = jsLiteral(part);
    const changed = rest.length > 0 ? within(callTerm('.', struct, name), rest) : value;
    return changed ? calling(withField, struct, name, changed) : calling(dropField, struct, name);
  }
  return within(root, partsOf(path));
}
