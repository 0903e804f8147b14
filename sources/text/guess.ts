import {
  Bool,
  CalendarDate,
  type DataType,
  Double,
  decimal,
  formatValue,
  isDatetime,
  isNumeric,
  Long,
  MAX_PRECISION,
  Text,
  Timestamp,
  TimeZone,
} from '../../core/connector/index.ts';
import { ambiguousValue, type Place } from './errors.ts';
import type { DecimalPoint } from './numbers.ts';
import { type Parser, parserFor, type Reading } from './reading.ts';

/** What the user has said about how values are spelt. */
export interface Spelling {
  readonly decimalSeparator?: DecimalPoint | undefined;
  readonly dateFormat?: string | undefined;
  readonly timestampFormat?: string | undefined;
}

export interface Candidate {
  readonly reading: Reading;
  readonly parse: Parser;
}

/** From the narrowest to the widest. What fits none of them is text. */
const GUESSED_TYPES = [Bool, Long, decimal(MAX_PRECISION, 0), Double, CalendarDate, Timestamp];

function stylesOf(type: DataType, spelling: Spelling): Omit<Reading, 'type'>[] {
  if (isNumeric(type)) {
    return spelling.decimalSeparator ? [{ point: spelling.decimalSeparator }] : [{ point: '.' }, { point: ',' }];
  }
  if (!isDatetime(type)) return [{}];
  const pattern = type.kind === 'date' ? spelling.dateFormat : spelling.timestampFormat;
  if (pattern !== undefined) return [{ pattern }];
  return [2000, 1900].flatMap((century) => [true, false].map((isDayFirst) => ({ century, isDayFirst })));
}

/** The ways in which a column of the `declared` type, or of any, might be read. */
export function candidatesFor(declared: DataType | undefined, spelling: Spelling, zone: TimeZone): Candidate[] {
  const types = declared ? [declared] : GUESSED_TYPES;
  const readings = types.flatMap((type) =>
    stylesOf(type, spelling).map((style): Reading => ({ type, isDeclared: declared !== undefined, ...style })),
  );
  // A pattern such as yyyyMMdd describes what would otherwise pass for a number.
  readings.sort((a, b) => Number(b.pattern !== undefined) - Number(a.pattern !== undefined));
  return readings.map((reading) => ({ reading, parse: parserFor(reading, zone) }));
}

/** Whether a text is a number, a date or a boolean. */
export const valueTest =
  (anyType: readonly Candidate[]) =>
  (text: string): boolean =>
    /^\d+$/.test(text) || anyType.some(({ parse }) => parse(text) !== undefined);

/** Texts that every candidate which takes them reads alike: whole numbers, and dates that start with the year. */
const UNMISTAKABLE = /^(?:-?\d+$|\d{4}-)/;

/** Narrows down how to read a column, as its values rule candidates out. */
export class ColumnGuess {
  private hasValues = false;
  private doubt: { value: string; place: Place } | undefined;

  constructor(private candidates: readonly Candidate[]) {}

  /** Whether more values could change the guess. */
  get isOpen(): boolean {
    return this.candidates.length > 0 && this.candidates[0].reading.type.kind !== 'string';
  }

  get isAmbiguous(): boolean {
    return this.doubt !== undefined && this.meaningsOf(this.doubt.value).length > 1;
  }

  /** The readings that the values so far allow, the best first. */
  get readings(): Reading[] {
    return this.hasValues ? this.candidates.map(({ reading }) => reading) : [];
  }

  observe(value: string, place?: () => Place): void {
    const fitting = this.candidates.filter(({ parse }) => parse(value) !== undefined);
    // A declared type stands, and the scan reports the value.
    if (fitting.length > 0 || !this.candidates[0]?.reading.isDeclared) this.candidates = fitting;
    this.hasValues = true;
    if (!place || UNMISTAKABLE.test(value) || this.meaningsOf(value).length < 2 || this.isAmbiguous) return;
    this.doubt = { value, place: place() };
  }

  /** Notes a value that has a type already, in its plainest spelling. It says nothing of how texts are spelt. */
  observeTyped(value: string): void {
    const fits = (type: DataType): boolean => parserFor({ type }, TimeZone.of('UTC'))(value) !== undefined;
    const types = [...new Set(this.candidates.map(({ reading }) => reading.type))].filter(fits);
    this.candidates = this.candidates.filter(({ reading }) => reading.isDeclared || types.includes(reading.type));
    this.hasValues = true;
  }

  /** Settles a doubt in favour of the readings that pass `test`, if there are any. */
  prefer(test: (reading: Reading) => boolean): void {
    const preferred = this.candidates.filter(({ reading }) => test(reading));
    if (this.isAmbiguous && preferred.length > 0) this.candidates = preferred;
  }

  /** Takes a doubtful `1.234` for a fraction. */
  trustDot(): void {
    if (this.doubt?.value.includes('.')) this.prefer(({ point }) => point === '.');
  }

  conclude(): Reading {
    const best = this.candidates[0]?.reading;
    if (this.doubt && this.isAmbiguous) {
      const { value, place } = this.doubt;
      const remedy = isNumeric(best.type)
        ? "Set `decimalSeparator` to '.' or ','"
        : `Set \`${best.type.kind === 'date' ? 'dateFormat' : 'timestampFormat'}\` to a pattern such as 'dd/MM/yyyy'`;
      throw ambiguousValue({ ...place, value, meanings: this.meaningsOf(value), remedy });
    }
    return best && (this.hasValues || best.isDeclared) ? best : { type: Text };
  }

  /** What `value` means under the narrowest type of each style that is left. */
  private meaningsOf(value: string): string[] {
    const [best] = this.candidates;
    const rivals = this.candidates.filter(({ reading }) =>
      isNumeric(best.reading.type) ? isNumeric(reading.type) : reading.type === best.reading.type,
    );
    const narrowest = rivals.filter(
      ({ reading }) => reading.type === rivals.find((rival) => rival.reading.point === reading.point)?.reading.type,
    );
    if (narrowest.length < 2) return [];
    const meanings = narrowest.flatMap(({ reading, parse }) => {
      const meaning = parse(value);
      return meaning === undefined ? [] : [formatValue(meaning, reading.type, TimeZone.of('UTC')).replace(/\.0$/, '')];
    });
    return [...new Set(meanings)];
  }
}

/** A file spells all its columns one way, so a column that shows which settles the others. */
export function shareEvidence(guesses: readonly ColumnGuess[]): void {
  for (const trait of ['point', 'isDayFirst'] as const) {
    const shown = new Set(
      guesses.flatMap(({ readings }) => {
        const allowed = new Set(readings.flatMap((reading) => reading[trait] ?? []));
        return allowed.size === 1 ? [...allowed] : [];
      }),
    );
    if (shown.size !== 1) continue;
    for (const guess of guesses) guess.prefer((reading) => reading[trait] === [...shown][0]);
  }
}
