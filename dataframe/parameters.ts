/** Parses SQL text with its parameters. They are bound as values and tables, and never become text. */
import type { Argument } from '../catalyst/parser/cursor.ts';
import { parseStatement } from '../catalyst/parser/parse.ts';
import type { Statement } from '../catalyst/syntax/statements.ts';
import { nameTerm, type Term } from '../catalyst/syntax/terms.ts';
import { defineError, invalidArgument } from '../core/errors.ts';
import { valueTerm } from './frames/column.ts';
import { Query } from './query.ts';

/** An array for `?` markers, or an object for `:name` markers. */
export type Parameters = readonly unknown[] | Readonly<Record<string, unknown>>;

const unusedParameter = defineError(
  'UNUSED_SQL_PARAMETER',
  (p: { given: number; used: number }) =>
    `The query was given ${p.given} parameter(s), but has a place for ${p.used}. Inside quotes or a comment, a parameter is only text.`,
);

class Identifier {
  constructor(readonly parts: readonly string[]) {}
}

/** A parameter that names a column or a table. Each part is one name, whatever characters it has. */
export function identifier(...parts: [string, ...string[]]): Identifier {
  if (parts.length === 0 || parts.some((part) => typeof part !== 'string' || part === ''))
    throw invalidArgument({ detail: 'Each part of an identifier must be a string that is not empty' });
  return new Identifier(parts);
}

/** The cast keeps `ORDER BY ?` from taking a number for the position of a column. */
export function boundTerm(term: Term): Term {
  return term.kind === 'literal' && term.type.kind === 'int' ? { kind: 'cast', term, type: term.type } : term;
}

function argumentOf(value: unknown): Argument {
  if (value instanceof Query) return { relation: value.relation };
  if (value instanceof Identifier) {
    const term = nameTerm(...value.parts);
    return { term: () => term, terms: [term], table: { kind: 'table', name: value.parts } };
  }
  return {
    term: () => boundTerm(valueTerm(value)),
    get terms(): Term[] {
      return Array.from(Array.isArray(value) || value instanceof Set ? value : [value], valueTerm);
    },
  };
}

export function parseWithParameters(text: string, parameters: Parameters = {}): Statement {
  const values = new Map(Object.entries(parameters));
  const used = new Set<string | number>();
  const statement = parseStatement(text, (marker) => {
    const value = values.get(String(marker));
    used.add(marker);
    return value === undefined ? undefined : argumentOf(value);
  });
  if (Array.isArray(parameters) && used.size < parameters.length) {
    throw unusedParameter({ given: parameters.length, used: used.size });
  }
  return statement;
}

/** A part with an escape that JavaScript does not know, such as `\1`, exists only in its raw form. */
export const templateText = (parts: TemplateStringsArray): string =>
  parts.map((part, i) => part ?? parts.raw[i]).join('?');
