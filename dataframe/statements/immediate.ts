/** EXECUTE IMMEDIATE, which runs a statement that is given as text. */

import { parseStatement } from '../../catalyst/parser/parse.ts';
import type { ExecuteImmediate } from '../../catalyst/syntax/routines.ts';
import { syntaxIn } from '../../catalyst/syntax/search.ts';
import type { Statement } from '../../catalyst/syntax/statements.ts';
import type { LiteralTerm, Term } from '../../catalyst/syntax/terms.ts';
import { defineError, unsupported } from '../../core/errors.ts';
import type { ActionOptions } from '../engine/engine.ts';
import { boundTerm } from '../parameters.ts';
import type { Session } from '../query.ts';
import { valuesOf } from './variables.ts';

const notText = defineError('INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE', () => 'EXECUTE IMMEDIATE takes a STRING.');
const nullText = defineError('NULL_QUERY_STRING_EXECUTE_IMMEDIATE', () => 'The text of EXECUTE IMMEDIATE is NULL.');

const mixedMarkers = defineError(
  'INVALID_QUERY_MIXED_QUERY_PARAMETERS',
  () => 'A statement has either `?` or `:name` markers, not both.',
);

const unnamedValue = defineError(
  'ALL_PARAMETERS_MUST_BE_NAMED',
  () => 'The statement has `:name` markers, so each value in USING needs an alias.',
);

const repeatedName = defineError(
  'EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES',
  () => 'Two values in USING have one name.',
);
const subqueryAsValue = defineError('UNSUPPORTED_EXPR_FOR_PARAMETER', () => 'A value in USING cannot have a subquery.');
const noRows = defineError(
  'INVALID_STATEMENT_FOR_EXECUTE_INTO',
  () => 'INTO takes the row of a query, not of another statement.',
);

const nameOf = (term: Term): string | undefined =>
  term.kind === 'alias' ? term.name : term.kind === 'name' ? term.parts.at(-1) : undefined;

function parseWithValues(
  text: string,
  names: readonly (string | undefined)[],
  values: readonly LiteralTerm[],
): Statement {
  const markerKinds = new Set<string>();
  return parseStatement(text, (marker) => {
    if (markerKinds.add(typeof marker).size > 1) throw mixedMarkers({});
    if (typeof marker === 'string' && names.includes(undefined)) throw unnamedValue({});
    if (typeof marker === 'string' && new Set(names).size < names.length) throw repeatedName({});
    const value = values[typeof marker === 'number' ? marker : names.indexOf(marker)];
    return value && { term: () => boundTerm(value), terms: [value] };
  });
}

/** The statement that is to run in its place. */
export async function immediateStatement(
  { text: written, into, using }: ExecuteImmediate,
  session: Session,
  options: ActionOptions,
): Promise<Statement> {
  if (syntaxIn(using).some(({ kind }) => kind === 'subquery')) throw subqueryAsValue({});
  const unaliased = using.map((term) => (term.kind === 'alias' ? term.term : term));
  const [text, ...values] = await valuesOf([written, ...unaliased], session, options);
  if (text.type.kind !== 'string') throw notText({});
  if (text.value === null) throw nullText({});
  const statement = parseWithValues(text.value as string, using.map(nameOf), values);
  if (statement.kind === 'execute') throw unsupported({ feature: 'EXECUTE IMMEDIATE within another' });
  if (!into) return statement;
  if (statement.kind !== 'query') throw noRows({});
  return { kind: 'variable', action: 'setFromQuery', names: into, query: statement.query };
}
