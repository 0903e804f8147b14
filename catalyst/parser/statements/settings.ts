/** SET and RESET. */

import { defineError, unsupported } from '../../../core/errors.ts';
import type { SettingStatement, Statement } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { intervalLiteral } from '../intervals.ts';
import { setVariables } from './variables.ts';

export const TIME_ZONE_KEY = 'spark.sql.session.timeZone';

const MAX_OFFSET_SECONDS = 18 * 3600;

const offsetOutOfRange = defineError(
  'INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE',
  () => 'The offset of a time zone is a whole number of seconds, of at most 18 hours.',
);

function timeZone(cursor: Cursor): string {
  if (cursor.accept('LOCAL')) return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const interval = cursor.at('INTERVAL') ? intervalLiteral(cursor) : undefined;
  if (!interval) return cursor.string();
  const seconds = interval.type.kind === 'day_time' ? Number(interval.value) / 1e6 : Number.NaN;
  if (!Number.isInteger(seconds) || Math.abs(seconds) > MAX_OFFSET_SECONDS) throw offsetOutOfRange({});
  const clock = new Date(1000 * Math.abs(seconds)).toISOString().slice(11, seconds % 60 === 0 ? 16 : 19);
  return `${seconds < 0 ? '-' : '+'}${clock}`;
}

/** The text as it is written, up to one of `stops` or the end of the statement. Backquotes around all of it are dropped. */
function rawText(cursor: Cursor, ...stops: string[]): string {
  const first = cursor.peek();
  let last: typeof first | undefined;
  while (cursor.peek().kind !== 'end' && ![';', ...stops].includes(cursor.peek().key)) last = cursor.next();
  return last === first && first.kind === 'quoted' ? first.value : cursor.text.slice(first.start, last?.end ?? 0);
}

export function set(cursor: Cursor): Statement {
  if ((cursor.atName(1) || cursor.peek(1).key === '(') && cursor.acceptOneOf('VAR', 'VARIABLE'))
    return setVariables(cursor);
  if (cursor.accept('TIME', 'ZONE'))
    return { kind: 'setting', action: 'set', key: TIME_ZONE_KEY, value: timeZone(cursor) };
  const other = cursor.atName(1) && cursor.acceptOneOf('CATALOG', 'ROLE');
  if (other) throw unsupported({ feature: `SET ${other}` });
  const key = cursor.accept('-', 'V') ? '' : rawText(cursor, '=');
  if (key === '' || !cursor.accept('=')) return { kind: 'setting', action: 'get', key: key || undefined };
  return { kind: 'setting', action: 'set', key, value: rawText(cursor) };
}

export const reset = (cursor: Cursor): SettingStatement => ({
  kind: 'setting',
  action: 'reset',
  key: rawText(cursor) || undefined,
});
