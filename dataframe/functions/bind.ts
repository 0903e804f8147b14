import { nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { range } from '../../core/collections.ts';
import { Column, columnTerm, valueTerm } from '../frames/column.ts';

type ColumnFunction = (...parameters: Column[]) => unknown;

let lambdaDepth = 0;

/** Parameters are named for their depth, so that a lambda hides neither a column nor those of the lambdas around it. */
function lambdaTerm(body: ColumnFunction): Term {
  const parameters = range(body.length).map((position) => `x#${lambdaDepth}#${position}`);
  lambdaDepth++;
  try {
    const result = valueTerm(body(...parameters.map((name) => new Column(nameTerm(name)))));
    return parameters.length === 0 ? result : { kind: 'lambda', parameters, body: result };
  } finally {
    lambdaDepth--;
  }
}

/** The DataFrame function for a SQL function. A string names a column, except at `textPositions`. */
export function bindFunction<Signature>(name: string, textPositions: readonly number[] = []): Signature {
  const apply = (...operands: unknown[]): Column => {
    const args = operands.map((operand, i) =>
      typeof operand === 'function'
        ? lambdaTerm(operand as ColumnFunction)
        : textPositions.includes(i)
          ? valueTerm(operand)
          : columnTerm(operand),
    );
    return new Column({ kind: 'call', name, args });
  };
  return apply as Signature;
}
