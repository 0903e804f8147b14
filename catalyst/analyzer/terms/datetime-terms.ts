/** Dates and times whose value depends on the query's clock or zone. */

import { CalendarDate, type DataType, isDatetime, sqlTypeName, Text, Timestamp } from '../../../core/types.ts';
import { formatDate, parseLocalTimestamp } from '../../../core/values/datetime-text.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { callIn, orNull } from '../../functions/call.ts';
import { today } from '../../functions/datetime/clock.ts';
import type { QueryContext } from '../../functions/definition.ts';
import { invalidTypedLiteral } from '../../functions/errors.ts';
import type { NameTerm, TypedTextTerm } from '../../syntax/terms.ts';
import type { Scope } from '../scope.ts';

const DAYS_AHEAD = new Map([
  ['yesterday', -1],
  ['today', 0],
  ['tomorrow', 1],
]);

/** What a literal such as `'today'`, `'epoch'` or `'12:30'` means as `type`, if it is one of those. */
export function relativeDatetime(operand: Expression, type: DataType, query: QueryContext): Expression | undefined {
  if (operand.kind !== 'literal' || typeof operand.value !== 'string' || !isDatetime(type)) return undefined;
  const text = operand.value.trim();
  // A zone may follow the word, and Spark then ignores it.
  const [, first = '', zone] = /^([a-z]+)(?:\s+(\S+))?$/i.exec(text) ?? [];
  const word = zone === undefined || (!/^now$/i.test(first) && TimeZone.find(zone)) ? first.toLowerCase() : '';
  const daysAhead = DAYS_AHEAD.get(word);
  if (daysAhead !== undefined) return castTo(literal(today(query) + daysAhead, CalendarDate), type);
  if (word === 'now') return castTo(literal(query.now, Timestamp), type);
  if (word === 'epoch') return literal(type.kind === 'date' ? 0 : 0n, type);
  if (type.kind !== 'timestamp' || !/^(T\d|\d\d?:)/.test(text)) return undefined;
  const dated = `${formatDate(today(query))} ${text.replace(/^T/, '')}`;
  return parseLocalTimestamp(dated) && castTo(literal(dated, Text), type);
}

export function resolveTypedText({ text, type }: TypedTextTerm, query: QueryContext): Expression {
  const written = literal(text, Text);
  const value = evaluateConstant(
    orNull(relativeDatetime(written, type, query) ?? castTo(written, type)),
    query.timeZone,
  );
  if (value === null) throw invalidTypedLiteral({ text, type: sqlTypeName(type) });
  return literal(value, type);
}

const WITHOUT_PARENTHESES = new Set(['current_date', 'current_timestamp']);

/** The call that a bare name such as `current_date` stands for, unless a column has that name. */
export function bareCall(term: NameTerm, scope: Scope, query: QueryContext): Expression | undefined {
  const name = term.parts.join('.').toLowerCase();
  return WITHOUT_PARENTHESES.has(name) && !scope.find(term) ? callIn(query, name) : undefined;
}
