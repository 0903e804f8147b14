import { clamp, getOrCreate } from '../../core/collections.ts';
import type { Attribute, Call, Expression } from '../expressions/expression.ts';
import { conjunctsOf } from '../expressions/predicates.ts';
import type { ColumnProfile } from './estimator.ts';

type Profiles = (column: Attribute) => ColumnProfile;

/** For conditions that statistics say nothing about. */
const GUESSES = { equality: 0.05, pattern: 0.1, inequality: 1 / 3, other: 0.5 };

interface Interval {
  low: number;
  high: number;
}

/** The share of rows that pass all `conditions`. Bounds on one column are taken together, as a range. */
export function selectivity(conditions: readonly Expression[], profiles: Profiles): number {
  const intervals = new Map<ColumnProfile, Interval>();
  let share = 1;
  for (const condition of conditions) {
    if (!narrowInterval(condition, profiles, intervals)) share *= selectivityOf(condition, profiles);
  }
  for (const [{ min = 0, max = 0, distinct, rows, nullFraction }, { low, high }] of intervals) {
    const oneValue = 1 / (distinct ?? rows);
    const covered = max > min ? (high - low) / (max - min) : Number(high >= low);
    share *= (1 - nullFraction) * clamp(covered + oneValue, oneValue, 1);
  }
  return share;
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
  const counts = args.flatMap((arg) => (arg.kind === 'column' ? (profiles(arg).distinct ?? []) : []));
  return counts.length > 0 ? 1 / Math.max(...counts) : GUESSES.equality;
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
    case 'in_sorted': {
      const count = name === 'in' ? args.length - 1 : ((args[1] as { value?: unknown[] }).value?.length ?? 1);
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
      return name[0] === '<' || name[0] === '>' ? GUESSES.inequality : GUESSES.other;
  }
}
