import { callIn } from '../../call.ts';
import { defineScalar, type Example, type ScalarFunction } from '../../definition.ts';
import { Any, arg } from '../../signature.ts';
import { tried } from '../../try-form.ts';

const tryOperator = (name: string, operator: string, ...examples: Example[]): ScalarFunction =>
  defineScalar({
    name,
    signature: { args: [arg('left', Any), arg('right', Any)] },
    rewrite: (args, context) => tried(callIn(context, operator, ...args), args),
    doc: `\`left ${operator} right\`, or NULL where that would fail.`,
    examples,
  });

export const tryAdd = tryOperator('try_add', '+', { args: [2, 3], gives: 5 }, { args: [2147483647, 1], gives: null });
export const trySubtract = tryOperator('try_subtract', '-', { args: [-2147483648, 1], gives: null });
export const tryMultiply = tryOperator('try_multiply', '*', { args: [65536, 65536], gives: null });
export const tryDivide = tryOperator('try_divide', '/', { args: [1, 4], gives: 0.25 }, { args: [1, 0], gives: null });
export const tryMod = tryOperator('try_mod', '%', { args: [7, 0], gives: null });
