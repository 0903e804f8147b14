import { defineError } from '../../../core/errors.ts';
import { closestName, quoteName, sameName, suggestion } from '../../../core/names.ts';
import type { Parameter, Signature } from '../../functions/signature.ts';
import { type CallTerm, literalTerm, type Term } from '../../syntax/terms.ts';

type Named = { name: string; parameter: string };

const describeRepeat = (p: Named): string => `${quoteName(p.parameter)} of ${quoteName(p.name)} is given twice.`;
const namedTwice = defineError(
  'DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE',
  describeRepeat,
);
const namedAndPlaced = defineError('DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED', describeRepeat);

const placedAfterNamed = defineError(
  'UNEXPECTED_POSITIONAL_ARGUMENT',
  (p: { name: string }) => `In the call of ${quoteName(p.name)}, an argument without a name follows a named one.`,
);

const unknownParameter = defineError(
  'UNRECOGNIZED_PARAMETER_NAME',
  (p: Named & { nearest: string | undefined }) =>
    `${quoteName(p.name)} has no parameter ${quoteName(p.parameter)}.${suggestion(p.nearest)}`,
);

export const missingArgument = defineError(
  'REQUIRED_PARAMETER_NOT_FOUND',
  (p: Named) => `The call of ${quoteName(p.name)} needs a value for ${quoteName(p.parameter)}.`,
);

function defaultOf(name: string, parameter: Parameter): Term {
  if (parameter.default?.kind !== 'literal') throw missingArgument({ name, parameter: parameter.name });
  return literalTerm(parameter.default.value, parameter.default.type);
}

/** The arguments by position, with gaps for those that are left out. */
export function placedArguments(term: CallTerm, known: readonly string[]): readonly (Term | undefined)[] {
  const { name, argumentNames } = term;
  if (!argumentNames) return term.args;
  const placedCount = argumentNames.findIndex((given) => given !== undefined);
  const args: (Term | undefined)[] = term.args.slice(0, placedCount);
  for (let i = placedCount; i < term.args.length; i++) {
    const parameter = argumentNames[i];
    if (parameter === undefined) throw placedAfterNamed({ name });
    const place = known.findIndex((candidate) => sameName(candidate, parameter));
    if (place < 0) throw unknownParameter({ name, parameter, nearest: closestName(parameter, known) });
    if (args[place]) throw (place < placedCount ? namedAndPlaced : namedTwice)({ name, parameter });
    args[place] = term.args[i];
  }
  return args;
}

/** The same call with its `name => value` arguments in their places, and defaults in the gaps. */
export function inParameterOrder(term: CallTerm, { args: parameters }: Signature): CallTerm {
  const { name, argumentNames } = term;
  if (!argumentNames) return term;
  const args = placedArguments(
    term,
    parameters.map((parameter) => parameter.name),
  );
  const needed = parameters.filter((parameter, i) => i < args.length || !parameter.optional);
  return {
    ...term,
    argumentNames: undefined,
    args: needed.map((parameter, i) => args[i] ?? defaultOf(name, parameter)),
  };
}
