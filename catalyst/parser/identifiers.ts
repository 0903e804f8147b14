/** `IDENTIFIER('a.b')`, which takes a name from text. The text is read as a name and never as any other SQL. */
import { defineError, unsupported } from '../../core/errors.ts';
import type { Term } from '../syntax/terms.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { syntaxError, tokenize } from './lexer.ts';

const notText = defineError(
  'NOT_A_CONSTANT_STRING.WRONG_TYPE',
  () => 'IDENTIFIER takes a constant string that is not NULL.',
);

export const qualifiedIdentifier = defineError(
  'IDENTIFIER_TOO_MANY_NAME_PARTS',
  () => 'Only a name of one part can stand here.',
);

function textOf(term: Term): string {
  if (term.kind === 'literal' && term.type.kind === 'string' && term.value !== null) return term.value as string;
  if (term.kind !== 'call') throw notText({}, { at: term.origin });
  if (term.name === '||' || term.name === 'concat') return term.args.map(textOf).join('');
  throw unsupported({ feature: 'An IDENTIFIER of more than strings, parameters and ||' }, { at: term.origin });
}

export function identifierClause(cursor: Cursor): string[] {
  const term = expression(cursor);
  const text = textOf(term);
  const tokens = tokenize(text).slice(0, -1);
  const isName = tokens.every(({ kind, key }, i) => (i % 2 === 0 ? kind === 'word' || kind === 'quoted' : key === '.'));
  if (!isName || tokens.length % 2 === 0)
    throw syntaxError({ found: `'${text}'`, expected: 'a name' }, { at: term.origin });
  return tokens.filter((_, i) => i % 2 === 0).map(({ value }) => value);
}
