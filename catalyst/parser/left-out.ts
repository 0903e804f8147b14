import { unsupported } from '../../core/errors.ts';
import type { Cursor } from './cursor.ts';

const TIME_TRAVEL = ['VERSION', 'TIMESTAMP', 'SYSTEM_VERSION', 'SYSTEM_TIME'];

/** The syntax of Spark that Quern leaves out, by the place where it would start. */
const LEFT_OUT = {
  afterValue: (cursor): string | undefined =>
    cursor.at('COLLATE') && cursor.atName(1) && cursor.peek(1).key !== 'FROM' ? 'COLLATE' : undefined,
  afterSelectList: (cursor): string | undefined => (cursor.at('USING') ? 'Running a script with TRANSFORM' : undefined),
  afterTable: (cursor): string | undefined =>
    TIME_TRAVEL.some((word) => cursor.at(word, 'AS', 'OF') || cursor.at('FOR', word)) ? 'Time travel' : undefined,
  tableArgument: (cursor): string | undefined => (cursor.at('TABLE', '(') ? 'A table as an argument' : undefined),
} satisfies Record<string, (cursor: Cursor) => string | undefined>;

export function rejectLeftOut(cursor: Cursor, place: keyof typeof LEFT_OUT): void {
  const feature = LEFT_OUT[place](cursor);
  if (feature) throw unsupported({ feature }, { at: cursor.originFrom(cursor.peek()) });
}
