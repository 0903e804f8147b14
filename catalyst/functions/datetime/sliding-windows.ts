import { defineError, limitExceeded } from '../../../core/errors.ts';
import { STORAGE_BOUNDS } from '../../../core/storage.ts';
import { arrayOf, type DataType, innerTypes, isTimestamp, structOf, Text } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import { floorModulo } from '../../codegen/calendar.ts';
import { buildSequence, sequenceElement, sequenceOf } from '../../codegen/sequence.ts';
import { type Bytes, present } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import type { Literal } from '../../expressions/expression.ts';
import { defineScalar, sql } from '../definition.ts';
import { arg, family, type Parameter } from '../signature.ts';
import { AnyTimestamp } from './arithmetic.ts';
import { parseDuration } from './time-window.ts';

const badDurations = defineError(
  'DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION',
  () => 'The `slide` of a window must be positive, at most its `duration`, and more than its `start`.',
);

const MOST_OVERLAPS = 100_000;

/** In microseconds. */
export interface WindowDurations {
  readonly size: bigint;
  readonly slide: bigint;
  readonly start: bigint;
}

export function durationsOf(texts: readonly (Value | undefined)[]): WindowDurations {
  const [size, slide = size, start = 0n] = texts.map((text) => parseDuration(String(text), STORAGE_BOUNDS.i64.min));
  if (slide <= 0n || slide > size || start >= slide || -start >= slide) throw badDurations({});
  if (size / slide > MOST_OVERLAPS)
    throw limitExceeded({ what: 'The number of windows that overlap', limit: MOST_OVERLAPS });
  return { size, slide, start };
}

const windowOf = (type: DataType): DataType =>
  structOf(['start', 'end'].map((name) => ({ name, type, nullable: true })));

const duration = (name: string, optional = false): Parameter => arg(name, Text, { constant: true, optional });

/** The windows that a time lies in, from the last to the first. */
export const slidingWindows = defineScalar({
  name: 'sliding_windows',
  signature: {
    args: [arg('time', AnyTimestamp), duration('duration'), duration('slide', true), duration('start', true)],
    returns([time, ...durations]) {
      durationsOf(durations.map((text) => (text as Literal).value));
      return arrayOf(windowOf(time.type));
    },
  },
  emit({ g, allocator, constants, argTypes: [type] }, { low: time }: Whole) {
    const { size, slide, start } = durationsOf(constants.slice(1));
    const count = g.i32(Number((size + slide - 1n) / slide));
    const lastStart = time.sub(floorModulo(time.sub(start), slide));
    return buildSequence(allocator, count, (add) =>
      g.repeat(count, (i) => {
        const from = lastStart.sub(i.extendU().mul(slide));
        const bounds = [from, from.add(size)].map((micros) => present(type, Whole.of(micros)));
        g.if(time.sub(from).lt(size), () => add(present(windowOf(type), sequenceOf(allocator, bounds))));
      }),
    );
  },
});

const Window = family(
  'a window',
  (type) => type.kind === 'struct' && type.fields.length === 2 && type.fields.every((field) => isTimestamp(field.type)),
);

export const windowTime = defineScalar({
  name: 'window_time',
  signature: { args: [arg('window', Window)], returns: ([{ type }]) => innerTypes(type)[1] },
  nullable: true,
  emit({ g, type }, window: Bytes) {
    const end = sequenceElement(window, g.i32(1), type);
    return { ...end, payload: Whole.of((end.payload as Whole).low.sub(1)) };
  },
  doc: 'The last microsecond of a window that `window` has made.',
  examples: [
    {
      args: [sql("struct(TIMESTAMP_NTZ '2024-02-29 13:00' AS start, TIMESTAMP_NTZ '2024-02-29 14:00' AS end)")],
      gives: '2024-02-29T13:59:59.999999',
    },
  ],
});
