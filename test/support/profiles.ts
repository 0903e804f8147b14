import type { OperatorProfile } from 'quern';

/** An operator and all those below it, from the top down. */
export const operatorsOf = (operator: OperatorProfile): OperatorProfile[] => [
  operator,
  ...operator.children.flatMap(operatorsOf),
];
