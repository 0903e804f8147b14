import { defineError } from '../../../core/errors.ts';
import { structOf, Text, Timestamp } from '../../../core/types.ts';
import { floorDivide, MICROS_PER_DAY } from '../../../core/values/calendar.ts';
import { parseCalendarInterval } from '../../../core/values/interval-parse.ts';
import { defineScalar } from '../definition.ts';
import { arg } from '../signature.ts';

const badDuration = defineError(
  'CANNOT_PARSE_INTERVAL',
  (p: { text: string }) => `'${p.text}' is not a duration such as '10 seconds'. Months and years have no fixed length.`,
);

/** In microseconds. */
export function parseDuration(text: string, least = 1n): bigint {
  const [months, days = 0, micros = 0n] = parseCalendarInterval(text) ?? [];
  const duration = BigInt(days) * MICROS_PER_DAY + micros;
  if (months !== 0 || duration < least) throw badDuration({ text });
  return duration;
}

export const windowStart = (time: bigint, duration: bigint): bigint => floorDivide(time, duration) * duration;

export const WINDOW_TYPE = structOf(['start', 'end'].map((name) => ({ name, type: Timestamp, nullable: true })));

export const timeWindow = defineScalar({
  name: 'window',
  signature: {
    args: [arg('time', Timestamp), arg('duration', Text, { constant: true })],
    returns: WINDOW_TYPE,
  },
  prepare({ constants }) {
    const duration = parseDuration(String(constants[1]));
    return (time: bigint) => {
      const start = windowStart(time, duration);
      return [start, start + duration];
    };
  },
  doc: 'The `start` and `end` of the tumbling window that holds `time`. In GROUP BY it is the column `window`.',
  examples: [
    {
      args: ['2024-05-17 10:27', '10 minutes'],
      gives: { start: new Date('2024-05-17T10:20Z'), end: new Date('2024-05-17T10:30Z') },
    },
  ],
});
