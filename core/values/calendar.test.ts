import fc from 'fast-check';
import { propertyRuns } from '../../test/support/properties.ts';
import { addMonths, civilFromDays, daysFromCivil } from './calendar.ts';

const MILLIS_PER_DAY = 86_400_000;

test("agrees with JavaScript's calendar", () => {
  const property = fc.property(fc.integer({ min: -1e8, max: 1e8 }), (days) => {
    const date = new Date(days * MILLIS_PER_DAY);
    expect(civilFromDays(days)).toEqual({
      year: date.getUTCFullYear(),
      month: date.getUTCMonth() + 1,
      day: date.getUTCDate(),
    });
  });
  fc.assert(property, propertyRuns(1000));
});

test('every 32-bit day comes back from its date', () => {
  const property = fc.property(fc.integer(), (days) => {
    const { year, month, day } = civilFromDays(days);
    expect(daysFromCivil(year, month, day)).toBe(days);
  });
  fc.assert(property, propertyRuns(1000));
});

test('adding months stops at the end of a shorter month', () => {
  expect(addMonths(daysFromCivil(2024, 1, 31), 1)).toBe(daysFromCivil(2024, 2, 29));
  expect(addMonths(daysFromCivil(1, 3, 31), -1213)).toBe(daysFromCivil(-100, 2, 28));
});
