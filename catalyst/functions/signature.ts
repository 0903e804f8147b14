import { defineError } from '../../core/errors.ts';
import { containsType, type DataType, Double, Int, isIntegral, isNumeric, sqlTypeName } from '../../core/types.ts';
import { isPartitionState } from '../codegen/partition-state.ts';
import { castsImplicitly, castTo } from '../expressions/coercion.ts';
import { type Expression, somePart } from '../expressions/expression.ts';
import { hasFreeVariable, mapBody } from '../expressions/lambda.ts';
import { printExpression } from '../expressions/print.ts';

/** Several types that a parameter takes as they are. */
export interface TypeFamily {
  /** How messages and the reference name it. */
  readonly name: string;
  /** The member to which a value of `type` converts, if any. */
  convert(type: DataType): DataType | undefined;
}

export type Accepted = DataType | TypeFamily;

const isFamily = (accepted: Accepted): accepted is TypeFamily => 'convert' in accepted;

export const acceptedName = (accepted: Accepted): string =>
  isFamily(accepted) ? accepted.name : sqlTypeName(accepted);

function convertTo(accepted: Accepted, type: DataType): DataType | undefined {
  if (isFamily(accepted)) return accepted.convert(type);
  return castsImplicitly(type, accepted) ? accepted : undefined;
}

/** The types that pass `test`. An untyped NULL or a string becomes `fallback`, if there is one. */
export const family = (name: string, test: (type: DataType) => boolean, fallback?: DataType): TypeFamily => ({
  name,
  convert: (type) => (test(type) ? type : type.kind === 'void' || type.kind === 'string' ? fallback : undefined),
});

/** Takes a type as it is if any choice does, and otherwise converts it to the first choice that it can. */
export const oneOf = (...choices: Accepted[]): TypeFamily => ({
  name: choices.map(acceptedName).join(' or '),
  convert(type) {
    const converted = choices.flatMap((choice) => convertTo(choice, type) ?? []);
    return converted.find((candidate) => candidate.kind === type.kind) ?? converted[0];
  },
});

export const Any = family('any type', () => true);
export const Numeric = family('a number', isNumeric, Double);
export const Integral = family('an integer', isIntegral, Int);
export const isOrderable = (type: DataType): boolean =>
  !containsType(type, ({ kind }) => kind === 'map' || kind === 'interval');
export const Orderable = family('a type with an order', isOrderable);

export interface ParameterOptions {
  /** May be left out; the function then sees fewer arguments. */
  readonly optional?: boolean;
  /** Stands in when the argument is left out. */
  readonly default?: Expression;
  /** Must be a constant. It reaches `rewrite` and `returns` as a literal, and implies `specialize`. */
  readonly constant?: boolean;
  /** If it is a literal, code is generated for its value, which is in `site.constants`. */
  readonly specialize?: boolean;
  /** Takes a lambda, whose result `accepts` describes. Gives the types of its parameters, of which `count` are named. */
  readonly lambda?: (earlier: readonly Expression[], count: number) => readonly DataType[];
}

export interface Parameter<A extends Accepted = Accepted> extends ParameterOptions {
  readonly name: string;
  readonly accepts: A;
}

export const arg = <A extends Accepted>(name: string, accepts: A, options: ParameterOptions = {}): Parameter<A> => ({
  name,
  accepts,
  ...options,
});

export interface Signature {
  readonly args: readonly Parameter[];
  /** Takes any number of further arguments. */
  readonly rest?: Parameter;
  /** Each argument comes after its name: that of its column or alias, or else what this gives. */
  readonly namesArguments?: (position: number) => string;
  /** Further casts and checks, for arguments whose types depend on each other. */
  readonly coerce?: (args: readonly Expression[], name: string) => readonly Expression[];
  /** Only a function that is always rewritten leaves this out. */
  readonly returns?: DataType | ((args: readonly Expression[]) => DataType);
}

/** For `returns`: the type of the first argument. */
export const firstArgumentType = ([first]: readonly Expression[]): DataType => first.type;

const parameterAt = (signature: Signature, index: number): Parameter | undefined =>
  signature.args[index] ?? signature.rest;

export function isSpecialized(signature: Signature, index: number): boolean {
  const parameter = parameterAt(signature, index);
  return Boolean(parameter?.specialize || parameter?.constant);
}

export const wrongArgumentCount = defineError(
  'WRONG_NUM_ARGS.WITHOUT_SUGGESTION',
  (p: { name: string; expected: string; actual: number }) =>
    `\`${p.name}\` takes ${p.expected} argument(s), not ${p.actual}.`,
);

export const unexpectedInputType = defineError(
  'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
  (p: { name: string; position: number; expected: string; argument: string; actual: string }) =>
    `Argument ${p.position} of \`${p.name}\` must be ${p.expected}, but ${p.argument} is ${p.actual}.`,
);

const notConstant = defineError(
  'DATATYPE_MISMATCH.NON_FOLDABLE_INPUT',
  (p: { name: string; parameter: string }) => `The \`${p.parameter}\` of \`${p.name}\` must be a constant.`,
);

export const isConstant = (expression: Expression): boolean =>
  !somePart(expression, ({ kind }) => !['literal', 'call', 'lambda', 'variable'].includes(kind)) &&
  !somePart(expression, isPartitionState) &&
  !hasFreeVariable(expression);

/** Casts argument `index` of the function `name` to what it accepts, or says why it cannot be. */
export function acceptArgument(name: string, index: number, argument: Expression, accepts: Accepted): Expression {
  const type = convertTo(accepts, argument.type);
  if (type && argument.kind === 'lambda') return mapBody(argument, (body) => castTo(body, type));
  if (type) return castTo(argument, type);
  const [expected, actual] = [acceptedName(accepts), sqlTypeName(argument.type)];
  throw unexpectedInputType({ name, position: index + 1, expected, argument: printExpression(argument), actual });
}

/** Checks a call's arguments against its parameters, fills in defaults, and casts. `fold` evaluates a constant. */
export function matchParameters(
  name: string,
  signature: Signature,
  given: readonly Expression[],
  fold: (constant: Expression) => Expression,
): Expression[] {
  const least = signature.args.filter((parameter) => !parameter.optional && !parameter.default).length;
  const most = signature.rest ? Number.POSITIVE_INFINITY : signature.args.length;
  if (given.length < least || given.length > most) {
    const expected = least === most ? `${least}` : signature.rest ? `at least ${least}` : `${least} to ${most}`;
    throw wrongArgumentCount({ name, expected, actual: given.length });
  }
  const defaults = signature.args.slice(given.length).flatMap((parameter) => parameter.default ?? []);
  return [...given, ...defaults].map((argument, index) => {
    const parameter = parameterAt(signature, index) as Parameter;
    const accepted = acceptArgument(name, index, argument, parameter.accepts);
    if (!parameter.constant) return accepted;
    if (!isConstant(accepted)) throw notConstant({ name, parameter: parameter.name });
    return fold(accepted);
  });
}
