/** Memory that one call keeps from row to row of a partition, so that its values are the same on every attempt. */
import { Binary } from '../../core/types.ts';
import { type Call, type Expression, isCall, longLiteral } from '../expressions/expression.ts';

/** The partition's number as an i32, and from `OWN_STATE` on, bytes that are zero when a partition starts. */
export const PARTITION_STATE_SIZE = 32;
export const OWN_STATE = 8;

let lastStateId = 0;

/** A hidden argument. Its id keeps two calls apart, and lets the copies that a rewrite makes of one call agree. */
export const newPartitionState = (): Call => ({
  kind: 'call',
  name: 'partition_state',
  args: [longLiteral(++lastStateId)],
  type: Binary,
  nullable: false,
});

export const isPartitionState = (expression: Expression): boolean => isCall(expression, 'partition_state');
