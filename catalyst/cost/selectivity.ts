import { clamp, getOrCreate, sumOf } from '../../core/collections.ts';
import { compareValues, type Value } from '../../core/values/value.ts';
import type { Attribute, Call, Expression } from '../expressions/expression.ts';
import { conjunctsOf } from '../expressions/predicates.ts';
import type { ColumnProfile } from './estimator.ts';

type Profiles = (column: Attribute) => ColumnProfile;

/** For conditions that statistics say nothing about. */
const GUESSES = { equality: 0.05, pattern: 0.1, inequality: 1 / 3, threshold: 0.02, other: 0.5 };

interface Interval {
  low: number;
  high: number;
}

/**
 * Conditions that each pass few rows, as on a city and its postcode, tend to pass the same ones. So after the most
 * selective, what each takes beyond this share counts half as much, in the exponent, as for the one before.
 */
const INDEPENDENT_SHARE = 0.1;

const backedOff = (share: number, rank: number): number =>
  share >= INDEPENDENT_SHARE ? share : INDEPENDENT_SHARE * (share / INDEPENDENT_SHARE) ** (0.5 ** rank);

/** The share of rows that pass all `conditions`. Bounds on one column are taken together, as a range. */
export function selectivity(conditions: readonly Expression[], profiles: Profiles): number {
  const intervals = new Map<ColumnProfile, Interval>();
  const shares = conditions.flatMap((condition) =>
    narrowInterval(condition, profiles, intervals) ? [] : selectivityOf(condition, profiles),
  );
  for (const [profile, interval] of intervals) shares.push(intervalShare(profile, interval));
  return shares.sort((a, b) => a - b).reduce((product, share, i) => product * backedOff(share, i), 1);
}

/** The share of the values that are below `bound`, taking them to be spread evenly between any two of `steps`. */
function shareBelow(steps: readonly number[], bound: number, orEqual: boolean): number {
  const next = steps.findIndex((step) => (orEqual ? step > bound : step >= bound));
  if (next <= 0) return next === 0 ? 0 : 1;
  return (next - 1 + (bound - steps[next - 1]) / (steps[next] - steps[next - 1])) / (steps.length - 1);
}

function intervalShare(profile: ColumnProfile, { low, high }: Interval): number {
  const { min = 0, max = 0, distinct, rows, nullFraction, histogram } = profile;
  const steps = histogram?.map(Number) ?? [min, max];
  const oneValue = 1 / (distinct ?? rows);
  const covered = shareBelow(steps, high, true) - shareBelow(steps, low, false);
  return (1 - nullFraction) * clamp(covered + oneValue, oneValue, 1);
}

/** A value that is not among the frequent ones has an even part of what those leave. */
function valueShare({ frequentValues = [], distinct, rows, nullFraction }: ColumnProfile, value: Value): number {
  const frequent = frequentValues.find((each) => compareValues(each.value, value) === 0);
  const rest = 1 - nullFraction - sumOf(frequentValues, ({ share }) => share);
  return frequent?.share ?? Math.max(rest / Math.max((distinct ?? rows) - frequentValues.length, 1), 1 / rows);
}

function narrowInterval(condition: Expression, profiles: Profiles, intervals: Map<ColumnProfile, Interval>): boolean {
  if (condition.kind !== 'call' || !['<', '<=', '>', '>='].includes(condition.name)) return false;
  const [column, bound] = condition.args;
  if (column.kind !== 'column' || bound.kind !== 'literal') return false;
  const profile = profiles(column);
  const { min, max } = profile;
  if (min === undefined || max === undefined || Number.isNaN(Number(bound.value))) return false;
  const interval = getOrCreate(intervals, profile, () => ({ low: min, high: max }));
  if (condition.name[0] === '<') interval.high = Math.min(interval.high, Number(bound.value));
  else interval.low = Math.max(interval.low, Number(bound.value));
  return true;
}

function equalityShare({ args }: Call, profiles: Profiles): number {
  const [column, other] = args;
  if (column.kind === 'column' && other?.kind === 'literal' && profiles(column).frequentValues)
    return valueShare(profiles(column), other.value);
  const counts = args.flatMap((arg) => (arg.kind === 'column' ? (profiles(arg).distinct ?? []) : []));
  return counts.length > 0 ? 1 / Math.max(...counts) : GUESSES.equality;
}

/**
 * Groups whose total passes a figure are sought because they are few. And a guess that is too low makes them a build
 * side, whose true size is seen in time to plan again.
 */
function isThreshold({ name, args: [total, figure] }: Call, profiles: Profiles): boolean {
  const isTotal = total?.kind === 'column' && profiles(total).isAggregate === true;
  return name[0] === '>' && isTotal && figure?.kind === 'literal' && Number(figure.value) > 0;
}

function selectivityOf(condition: Expression, profiles: Profiles): number {
  if (condition.kind === 'literal') return Number(condition.value === true);
  if (condition.kind !== 'call') return GUESSES.other;
  const { name, args } = condition;
  const of = (part: Expression): number => selectivity(conjunctsOf(part), profiles);
  const nullShare = (): number => (args[0].kind === 'column' ? profiles(args[0]).nullFraction : GUESSES.equality);
  switch (name) {
    case 'or':
      return 1 - args.reduce((missed, arg) => missed * (1 - of(arg)), 1);
    case 'not':
      return 1 - of(args[0]);
    case '=':
    case '<=>':
      return equalityShare(condition, profiles);
    case '<>':
      return 1 - equalityShare(condition, profiles);
    case 'in':
      return Math.min(
        sumOf(args.slice(1), (item) => equalityShare({ ...condition, args: [args[0], item] }, profiles)),
        1,
      );
    case 'in_sorted': {
      const count = (args[1] as { value?: unknown[] }).value?.length ?? 1;
      return Math.min(count * equalityShare({ ...condition, args: [args[0]] }, profiles), 1);
    }
    case 'isnull':
      return nullShare();
    case 'isnotnull':
      return 1 - nullShare();
    case 'like':
    case 'startswith':
    case 'endswith':
    case 'contains':
      return GUESSES.pattern;
    default:
      if (isThreshold(condition, profiles)) return GUESSES.threshold;
      return name[0] === '<' || name[0] === '>' ? GUESSES.inequality : GUESSES.other;
  }
}
