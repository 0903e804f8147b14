import type { DataType } from '../../core/types.ts';
import {
  type Attribute,
  type Expression,
  type Lambda,
  type LambdaVariable,
  newColumn,
  somePart,
  substitute,
} from './expression.ts';

/** The function that computes `body` from values given in place of the columns `parameters`. */
export function lambdaOver(parameters: readonly Attribute[], body: Expression): Lambda {
  const variables = parameters.map((column): LambdaVariable => ({ ...column, kind: 'variable' }));
  const bound = substitute(body, new Map(variables.map((variable) => [variable.id, variable])));
  return { kind: 'lambda', parameters: variables, args: [bound], type: body.type, nullable: body.nullable };
}

/** A lambda for a rewrite to use, with parameters of `types`. */
export function lambdaOf(types: readonly DataType[], body: (...parameters: Expression[]) => Expression): Lambda {
  const parameters = types.map((type, i) => newColumn('xyz'[i], { type, nullable: true }));
  return lambdaOver(parameters, body(...parameters));
}

export function mapBody(lambda: Lambda, rewrite: (body: Expression) => Expression): Lambda {
  const body = rewrite(lambda.args[0]);
  return { ...lambda, args: [body], type: body.type, nullable: body.nullable };
}

/** Whether it uses a parameter of a lambda that lies around it. */
export function hasFreeVariable(expression: Expression): boolean {
  const bound = new Set<number>();
  return somePart(expression, (part) => {
    if (part.kind === 'lambda') for (const { id } of part.parameters) bound.add(id);
    return part.kind === 'variable' && !bound.has(part.id);
  });
}
