import { type Expression, mapChildren } from '../expressions/expression.ts';
import { callIn, orNull } from './call.ts';
import { defineScalar, type ScalarFunction } from './definition.ts';

/** The `try_` twin of a function, with the same examples. */
export function tryForm({ name, signature, examples = [] }: ScalarFunction): ScalarFunction {
  return defineScalar({
    name: `try_${name}`,
    signature,
    rewrite: (args, context) => orNull(callIn(context, name, ...args)),
    doc: `\`${name}\`, or NULL where that would fail.`,
    examples: examples.map((example) => ('fails' in example ? { args: example.args, gives: null } : example)),
  });
}

/** Like `orNull`, for all the calls and casts that `expression` has put around `args`. */
export function tried(expression: Expression, args: readonly Expression[]): Expression {
  return args.includes(expression) ? expression : orNull(mapChildren(expression, (child) => tried(child, args)));
}
