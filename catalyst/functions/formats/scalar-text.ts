/** Single values as JSON strings and CSV fields spell them. */

import { QuernError } from '../../../core/errors.ts';
import { type DataType, isDatetime } from '../../../core/types.ts';
import { MICROS_PER_DAY, splitMicros } from '../../../core/values/calendar.ts';
import { timestampFormatter } from '../../../core/values/datetime-format.ts';
import { timestampParser } from '../../../core/values/datetime-parse.ts';
import { parseLocalTimestamp } from '../../../core/values/datetime-text.ts';
import { formatValue } from '../../../core/values/text.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import type { Value } from '../../../core/values/value.ts';
import { textParser } from '../scalar/cast-text.ts';
import type { Options } from './options.ts';

const PATTERNS: Readonly<Record<string, readonly [option: string, written: string]>> = {
  date: ['dateFormat', 'yyyy-MM-dd'],
  timestamp: ['timestampFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"],
  timestamp_ntz: ['timestampNTZFormat', "yyyy-MM-dd'T'HH:mm:ss.SSS"],
};

/** Gives `undefined` for text that is no value of its type. */
export type ScalarReader = (text: string) => Value | undefined;

function patternReader({ kind }: DataType, pattern: string, zone: TimeZone): ScalarReader {
  const parse = timestampParser(pattern);
  return (text) => {
    const written = parse(text);
    if (!written) return undefined;
    if (kind === 'timestamp') return (written.zone ?? zone).toInstant(written.local);
    return kind === 'date' ? splitMicros(written.local).days : written.local;
  };
}

/** Unlike a cast, it does not drop a zone. */
const readWallClock: ScalarReader = (text) => {
  const written = parseLocalTimestamp(text.trim());
  return written?.zone ? undefined : written?.local;
};

/** The pattern that the options give for values of `type`. */
export const givenPattern = (type: DataType, options: Options): string | undefined =>
  isDatetime(type) ? options.text(PATTERNS[type.kind][0]) : undefined;

export const writtenPattern = (type: DataType, options: Options): string =>
  givenPattern(type, options) ?? PATTERNS[type.kind][1];

export function scalarReader(type: DataType, options: Options): ScalarReader {
  const pattern = givenPattern(type, options);
  if (pattern !== undefined) return patternReader(type, pattern, options.zone);
  if (type.kind === 'timestamp_ntz') return readWallClock;
  const parse = textParser(type);
  return (text) => {
    try {
      const value = parse?.(type.kind === 'decimal' ? text.replaceAll(',', '') : text, options.zone);
      return type.kind === 'float' && value !== undefined ? Math.fround(value as number) : value;
    } catch (error) {
      if (error instanceof QuernError) return undefined;
      throw error;
    }
  };
}

export function scalarWriter(type: DataType, options: Options): (value: Value) => string {
  if (!isDatetime(type)) return (value) => formatValue(value, type, options.zone);
  const format = timestampFormatter(writtenPattern(type, options));
  const zone = type.kind === 'timestamp' ? options.zone : TimeZone.of('UTC');
  return (value) => format(type.kind === 'date' ? BigInt(value as number) * MICROS_PER_DAY : (value as bigint), zone);
}
