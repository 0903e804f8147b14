import { Column, columnTerm, valueTerm } from '../column.ts';

/** The DataFrame function for a SQL function. A string names a column, except at `textPositions`. */
export function bindFunction<Signature>(name: string, textPositions: readonly number[] = []): Signature {
  const apply = (...operands: unknown[]): Column => {
    const args = operands.map((operand, i) => (textPositions.includes(i) ? valueTerm(operand) : columnTerm(operand)));
    return new Column({ kind: 'call', name, args });
  };
  return apply as Signature;
}
