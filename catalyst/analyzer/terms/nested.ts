/** The terms that work on arrays, maps and structs: lambdas and `struct(…)`. */
import { atOrigin, defineError } from '../../../core/errors.ts';
import { foldName } from '../../../core/names.ts';
import { type DataType, Text } from '../../../core/types.ts';
import { type Expression, type Lambda, newColumn, somePart, textLiteral } from '../../expressions/expression.ts';
import { lambdaOver } from '../../expressions/lambda.ts';
import { call } from '../../functions/call.ts';
import { acceptArgument, type Parameter } from '../../functions/signature.ts';
import type { CallTerm, Term } from '../../syntax/terms.ts';
import type { Context } from '../context.ts';
import { Scope, unqualified } from '../scope.ts';
import { expandStar, spreadStructs } from '../stars.ts';
import { resolveTerm } from './terms.ts';

export const misplacedLambda = defineError(
  'INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION',
  () => 'A lambda can only be given to a function that takes one, such as `transform`.',
);

const wrongParameterCount = defineError(
  'INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH',
  (p: { expected: number; actual: number }) => `The lambda has ${p.actual} parameter(s), but is given ${p.expected}.`,
);

const repeatedParameter = defineError(
  'INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES',
  (p: { names: readonly string[] }) => `The parameters of a lambda need different names: ${p.names.join(', ')}.`,
);

const subqueryInLambda = defineError(
  'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION',
  () => 'A subquery cannot be used inside a lambda. Join its result to the rows first.',
);

/** Any other term stands for a lambda that ignores its parameters. */
function resolveLambda(term: Term, types: readonly DataType[], scope: Scope, context: Context): Lambda {
  if (term.kind !== 'lambda') return lambdaOver([], resolveTerm(term, scope, context));
  const names = term.parameters;
  if (names.length !== types.length) throw wrongParameterCount({ expected: types.length, actual: names.length });
  if (new Set(names.map(foldName)).size < names.length) throw repeatedParameter({ names });
  const parameters = names.map((name, i) => newColumn(name, { type: types[i], nullable: true }));
  const named = parameters.map((parameter) => unqualified(parameter));
  const body = resolveTerm(term.body, new Scope(named, scope, scope.inAggregates ?? scope), context);
  if (somePart(body, (part) => part.kind === 'subquery')) throw subqueryInLambda({});
  return lambdaOver(parameters, body);
}

/** The arguments of a function that takes a lambda, whose parameters get their types from the arguments before it. */
export function resolveWithLambdas(
  { name, args }: CallTerm,
  parameters: readonly Parameter[],
  scope: Scope,
  context: Context,
): Expression[] {
  const resolved: Expression[] = [];
  for (const [i, term] of args.entries()) {
    const types = parameters[i]?.lambda?.(resolved, term.kind === 'lambda' ? term.parameters.length : 0);
    const argument = types
      ? atOrigin(term.origin, () => resolveLambda(term, types, scope, context))
      : resolveTerm(term, scope, context);
    resolved.push(i < parameters.length ? acceptArgument(name, i, argument, parameters[i].accepts) : argument);
  }
  return resolved;
}

function givenName(term: Term): string | undefined {
  if (term.kind === 'alias') return term.name;
  if (term.kind === 'name') return term.parts.at(-1);
  const key = term.kind === 'call' && (term.name === '.' || term.name === '[]') ? term.args[1] : undefined;
  return key?.kind === 'literal' && key.type === Text ? (key.value as string) : undefined;
}

/** For `struct` and `arrays_zip`, whose fields are named as their arguments are: a name, a value, a name, and so on. */
export function resolveNamedValues(
  terms: readonly Term[],
  unnamed: (position: number) => string,
  scope: Scope,
  context: Context,
): Expression[] {
  return spreadStructs(terms, scope, context)
    .flatMap((term): { name: string | undefined; value: Expression }[] =>
      term.kind === 'star'
        ? expandStar(term, scope).map(({ name, column }) => ({ name, value: column }))
        : [{ name: givenName(term), value: resolveTerm(term, scope, context) }],
    )
    .flatMap(({ name, value }, i) => [textLiteral(name ?? unnamed(i)), value]);
}

export const readFields = (value: Expression, fields: readonly string[]): Expression =>
  fields.reduce((outer, field) => call('.', outer, textLiteral(field)), value);
