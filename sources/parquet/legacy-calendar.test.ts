import { formatDate, parseTimestamp, TimeZone } from '../../core/connector/index.ts';
import { rebaseDays, rebaseMicros } from './legacy-calendar.ts';

test.each([
  [-719_164, '0001-01-01'],
  [-141_428, '1582-10-04'],
  [-141_427, '1582-10-15'],
  [0, '1970-01-01'],
])('day %i of the hybrid calendar is %s', (days, date) => expect(formatDate(rebaseDays(days))).toBe(date));

test('an early timestamp keeps its wall-clock time', () => {
  const zone = TimeZone.of('America/Los_Angeles');
  expect(rebaseMicros(-62_135_740_800_000_000n, zone)).toBe(parseTimestamp('0001-01-01 00:00:00', zone));
});
