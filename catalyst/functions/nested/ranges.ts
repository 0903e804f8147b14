/** `sequence`, over integers and over dates and times. */

import { defineError, limitExceeded, type QuernError } from '../../../core/errors.ts';
import { arrayOf, type DataType, isAnsiInterval, isDatetime, isIntegral, sqlTypeName } from '../../../core/types.ts';
import { addMonths, MICROS_PER_DAY, splitMicros } from '../../../core/values/calendar.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import type { CallShape, CallSite } from '../../codegen/call-site.ts';
import { buildSequence } from '../../codegen/sequence.ts';
import { type Bytes, present } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { castTo, widestType } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { defineScalar, sql } from '../definition.ts';
import { Any, arg } from '../signature.ts';

const wrongTypes = defineError(
  'DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES',
  (p: { types: string[] }) =>
    `\`sequence\` takes integers, or dates or timestamps with an interval as the step, not ${p.types.join(', ')}.`,
);

const neverArrives = defineError(
  'INVALID_SEQUENCE_STEP',
  (p: { given: string[] }) => `The step of sequence(${p.given.join(', ')}) does not lead from its start to its stop.`,
);

const LONGEST = 2 ** 24;

const isInterval = (type: DataType): boolean => isAnsiInterval(type) || type.kind === 'interval';

function coerce(args: readonly Expression[]): Expression[] {
  const hasInterval = args.length === 3 && isInterval(args[2].type);
  const alike = hasInterval ? args.slice(0, 2) : args;
  const type = widestType(alike.map((each) => each.type));
  const fits = type && (isDatetime(type) ? alike.length === 2 : isIntegral(type) && !hasInterval);
  if (!fits) throw wrongTypes({ types: args.map((each) => sqlTypeName(each.type)) });
  return [...alike.map((each) => castTo(each, type)), ...args.slice(alike.length)];
}

/** The way from one time to another, in microseconds. */
interface Walk {
  readonly start: bigint;
  readonly stop: bigint;
  /** About how far a step goes. */
  readonly stride: bigint;
  after(steps: number): bigint;
  toValue(point: bigint): Value;
}

type Point = number | bigint;

function intervalParts(
  step: Value,
  type: DataType | undefined,
): readonly [months: number, days: number, micros: bigint] {
  if (type?.kind === 'interval') return step as [number, number, bigint];
  if (type?.kind === 'day_time')
    return [0, Number((step as bigint) / MICROS_PER_DAY), (step as bigint) % MICROS_PER_DAY];
  return type ? [step as number, 0, 0n] : [0, step as number, 0n];
}

/** Months and days pass on the wall clock, and are counted from the start, so that a short month does not shift the rest. */
function timeWalk({ argTypes: [type, , stepType], zone }: CallShape, from: Point, to: Point, step: Value): Walk {
  const [months, days, micros] = intervalParts(step, stepType);
  const [isDate, isZoned] = [type.kind === 'date', type.kind === 'timestamp'];
  const [start, stop] = [from, to].map((point) => BigInt(point) * (isDate ? MICROS_PER_DAY : 1n));
  const local = splitMicros(isZoned ? zone.toLocal(start) : start);
  const wholeDays = BigInt(28 * months + days) * MICROS_PER_DAY;
  return {
    start,
    stop,
    stride: isDate && wholeDays === 0n ? 0n : wholeDays + micros,
    after(steps) {
      const moved = BigInt(addMonths(local.days, months * steps) + days * steps) * MICROS_PER_DAY + local.timeOfDay;
      const base = steps === 0 || (months === 0 && days === 0) ? start : isZoned ? zone.toInstant(moved) : moved;
      return base + micros * BigInt(steps);
    },
    toValue: (point) => (isDate ? splitMicros(point).days : point),
  };
}

function pointsOf({ start, stop, stride, after, toValue }: Walk): Value[] {
  if (stride === 0n) return [toValue(start)];
  const isTooLong = (stop - start) / stride >= LONGEST;
  const points: Value[] = [];
  for (let point = start; stride > 0n ? point <= stop : point >= stop; point = after(points.length)) {
    if (isTooLong || points.length > LONGEST) throw tooLong();
    points.push(toValue(point));
  }
  return points;
}

const tooLong = (): QuernError => limitExceeded({ what: 'The length of a sequence', limit: LONGEST });

const wrongStep = ({ argTypes, zone }: CallShape, args: readonly Value[]): QuernError =>
  neverArrives({ given: args.map((value, i) => formatValue(value, argTypes[i], zone)) });

const times =
  (shape: CallShape) =>
  (...args: [start: Point, stop: Point, step?: Value]): Value[] => {
    const [start, stop, step = start <= stop ? 1 : -1] = args;
    const walk = timeWalk(shape, start, stop, step);
    if (start !== stop && (start < stop ? walk.stride <= 0n : walk.stride >= 0n))
      throw wrongStep(shape, args as Value[]);
    return pointsOf(walk);
  };

/** Distances are unsigned, since two BIGINTs can lie further apart than a BIGINT holds. */
function integers(site: CallSite, { low: start }: Whole, { low: stop }: Whole, given: Whole | undefined): Bytes {
  const { g } = site;
  const rises = start.le(stop);
  const step = given?.low ?? rises.choose(g.i64(1), -1);
  site.failIf(start.ne(stop).and(rises.choose(step.le(0), step.ge(0))), (...args: Value[]) => wrongStep(site, args));
  const stride = step.not().choose(g.i64(1), rises.choose(step, g.i64(0).sub(step)));
  const steps = rises.choose(stop.sub(start), start.sub(stop)).divU(stride);
  site.failIf(steps.geU(LONGEST), tooLong);
  const count = steps.wrap().add(1);
  return buildSequence(site.allocator, count, (add) =>
    g.repeat(count, (index) => add(present(site.argTypes[0], Whole.of(start.add(step.mul(index.extend())))))),
  );
}

export const sequence = defineScalar({
  name: 'sequence',
  signature: {
    args: [arg('start', Any), arg('stop', Any), arg('step', Any, { optional: true })],
    coerce,
    returns: ([start]) => arrayOf(start.type),
  },
  emit: (site, start: Whole, stop: Whole, step?: Whole) =>
    isIntegral(site.argTypes[0]) ? integers(site, start, stop, step) : site.host(times(site)).payload,
  doc: 'The values from `start` to `stop`, both included. The `step` is 1 or -1 unless given, and an interval for dates and timestamps.',
  examples: [
    { args: [3, 1], gives: [3, 2, 1] },
    { args: [4, 4, 0], gives: [4] },
    { args: [1, 6, 2], gives: [1, 3, 5] },
    { args: [1, 6, -1], fails: 'INVALID_SEQUENCE_STEP' },
    {
      args: [sql("DATE '2024-01-31'"), sql("DATE '2024-03-31'"), sql('INTERVAL 1 MONTH')],
      gives: ['2024-01-31', '2024-02-29', '2024-03-31'],
    },
  ],
});
