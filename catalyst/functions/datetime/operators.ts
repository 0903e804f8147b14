/** What `+`, `-`, `*` and `/` mean for dates, timestamps and intervals. */
import {
  CalendarDate,
  type DataType,
  dayTime,
  Int,
  isAnsiInterval,
  isDatetime,
  isTimestamp,
  Timestamp,
  yearMonth,
} from '../../../core/types.ts';
import { castTo, unify } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { acceptArgument } from '../signature.ts';
import { AnyTimestamp } from './arithmetic.ts';

export const isInterval = (type: DataType): boolean => isAnsiInterval(type) || type.kind === 'interval';

const monthsIn = (interval: Expression): Expression => castTo(castTo(interval, yearMonth('month', 'month')), Int);

/** `start` moved by `interval`, unless the two are operands of ordinary arithmetic. */
function moved(start: Expression, interval: () => Expression, type: DataType): Expression | undefined {
  const isDate = start.type.kind === 'date';
  if (type.kind === 'year_month') {
    if (!isDatetime(start.type)) return undefined;
    return call(isDate ? 'add_months' : 'timestamp_add_months', start, monthsIn(interval()));
  }
  if (!isInterval(type) || start.type.kind === type.kind) return undefined;
  if (type.kind === 'day_time' && start.type.kind === 'void') return undefined;
  if (isDate && type.kind === 'interval') return call('date_add_interval', start, interval());
  if (isDate && type.kind === 'day_time' && type.to === 'day') return call('date_add', start, castTo(interval(), Int));
  const sum = call(type.kind === 'interval' ? 'timestamp_add_interval' : 'timestamp_add_micros', start, interval());
  return start.type.kind === 'string' ? castTo(sum, start.type) : sum;
}

const areCalendarIntervals = (...operands: Expression[]): boolean =>
  operands.every(({ type }) => type.kind === 'interval');

/** Text beside a date is a date. */
const besideDate = (operand: Expression): Expression =>
  operand.type.kind === 'string' ? castTo(operand, CalendarDate) : operand;

export function addDatetime(left: Expression, right: Expression): Expression | undefined {
  if (areCalendarIntervals(left, right)) return call('add_intervals', left, right);
  const sum = moved(left, () => right, right.type) ?? moved(right, () => left, left.type);
  if (sum) return sum;
  if (isDatetime(left.type) && right.type.kind === 'void') return addDatetime(left, castTo(right, dayTime()));
  if (isDatetime(right.type) && left.type.kind === 'void') return addDatetime(right, left);
  if (left.type.kind === 'date') return call('date_add', left, besideDate(right));
  return right.type.kind === 'date' ? call('date_add', right, besideDate(left)) : undefined;
}

export function subtractDatetime(left: Expression, right: Expression): Expression | undefined {
  if (areCalendarIntervals(left, right)) return call('add_intervals', left, call('negative', right));
  const earlier = moved(left, () => call('negative', right), right.type);
  if (earlier) return earlier;
  if (isTimestamp(left.type) || isTimestamp(right.type)) {
    const operands = [left, right];
    for (const [i, operand] of operands.entries()) acceptArgument('-', i, operand, AnyTimestamp);
    const [end, start] = unify('-', operands).map((operand) =>
      isTimestamp(operand.type) ? operand : castTo(operand, Timestamp),
    );
    return call('timestamp_difference', end, start);
  }
  if (right.type.kind === 'date' || (left.type.kind === 'date' && ['string', 'void'].includes(right.type.kind)))
    return castTo(call('datediff', left, right), dayTime('day', 'day'));
  return left.type.kind === 'date' ? call('date_sub', left, right) : undefined;
}

export function multiplyInterval(left: Expression, right: Expression): Expression | undefined {
  if (isInterval(left.type)) return call('multiply_interval', left, right);
  return isInterval(right.type) ? call('multiply_interval', right, left) : undefined;
}

export const divideInterval = (left: Expression, right: Expression): Expression | undefined =>
  isInterval(left.type) ? call('divide_interval', left, right) : undefined;
