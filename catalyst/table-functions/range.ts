import { defineError } from '../../core/errors.ts';
import { isNumeric, Long, sqlTypeName } from '../../core/types.ts';
import { evaluateConstant } from '../codegen/constant.ts';
import { castTo } from '../expressions/coercion.ts';
import type { Expression } from '../expressions/expression.ts';
import { Any, arg, isConstant } from '../functions/signature.ts';
import { scanOf } from '../plans/build.ts';
import type { TableSource } from './definition.ts';
import { rangeTable } from './range-table.ts';

const notConstant = defineError(
  'NON_FOLDABLE_ARGUMENT',
  (p: { position: number }) => `Argument ${p.position} of \`range\` must be a constant.`,
);

const notANumber = defineError(
  'UNEXPECTED_INPUT_TYPE',
  (p: { position: number; actual: string }) =>
    `Argument ${p.position} of \`range\` must be a number, but is ${p.actual}.`,
);

const zeroStep = defineError('FAILED_FUNCTION_CALL', () => 'The step of `range` cannot be 0.');

const noSlices = defineError('FAILED_FUNCTION_CALL', () => 'The number of slices of `range` must be positive.');

function numberOf(argument: Expression, position: number, timeZone: string): bigint {
  const { type } = argument;
  if (!isConstant(argument)) throw notConstant({ position });
  if (!isNumeric(type) && type.kind !== 'string') throw notANumber({ position, actual: sqlTypeName(type) });
  const value = evaluateConstant(castTo(argument, Long), timeZone);
  if (value === null) throw notANumber({ position, actual: 'NULL' });
  return value as bigint;
}

export const range: TableSource = {
  kind: 'source',
  name: 'range',
  signature: {
    args: [arg('start', Any), ...['end', 'step', 'numSlices'].map((name) => arg(name, Any, { optional: true }))],
  },
  doc: 'Gives a row for each `id` from `start` up to but not including `end`. A lone argument is `end`.',
  produce(args, { timeZone }) {
    const numbers = args.map((argument, i) => numberOf(argument, i + 1, timeZone));
    const [start, end, step = 1n, slices = 1n] = numbers.length === 1 ? [0n, ...numbers] : numbers;
    if (step === 0n) throw zeroStep({});
    if (slices <= 0n) throw noSlices({});
    const plan = scanOf(rangeTable(start, end, step));
    return { plan, columns: plan.output };
  },
};
