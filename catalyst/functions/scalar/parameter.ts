import { unsupported } from '../../../core/errors.ts';
import { type DataType, Int } from '../../../core/types.ts';
import { type Call, intLiteral } from '../../expressions/expression.ts';
import { typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { arg } from '../signature.ts';

/** Holds the place of a value that is not NULL in a plan that is used again. Each run puts a literal there. */
export const parameter = defineScalar({
  name: 'parameter',
  signature: { args: [arg('slot', Int)] },
  safe: true,
  prepare() {
    throw unsupported({ feature: 'Reusing a plan that depends on the value of a parameter' });
  },
});

export const parameterCall = (slot: number, type: DataType): Call => typedCall('parameter', type, intLiteral(slot));
