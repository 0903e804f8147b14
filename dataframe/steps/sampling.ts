import { derived, type KnownColumn } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, literalTerm, nameTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import { sumOf } from '../../core/collections.ts';
import { invalidArgument } from '../../core/errors.ts';
import { arrayOf, containsType, Double, Text } from '../../core/types.ts';
import { describeValue } from '../../core/values/from-js.ts';
import { cast, named, select, termsOf, where } from './syntax.ts';

export interface SampleOptions {
  readonly seed?: number | undefined;
  /** A row may then come several times, and `fraction`, which may exceed 1, is how often it does on average. */
  readonly withReplacement?: boolean | undefined;
}

const MAX_MEAN_COPIES = 100;

const DRAW = 'random draw';

/** Picked when the DataFrame is built, so that all its actions draw the same numbers. */
const seedTerm = (seed = Math.floor(Math.random() * 2 ** 53)): Term => jsLiteral(seed);

export function checkFraction(fraction: number, most = 1): number {
  if (typeof fraction === 'number' && fraction >= 0 && fraction <= most) return fraction;
  throw invalidArgument({ detail: `A fraction is a number from 0 to ${most}, not ${describeValue(fraction)}` });
}

export const keptByChance = (input: Relation, chance: Term, seed: number | undefined): Relation =>
  where(input, callTerm('<', callTerm('rand', seedTerm(seed)), chance));

/** The chances that a Poisson variable is at most 0, at most 1 and so on, for as long as they grow. */
function poissonSteps(mean: number): number[] {
  const steps: number[] = [];
  for (let [chance, total] = [Math.exp(-mean), 0]; total + chance > total; chance *= mean / steps.length) {
    total += chance;
    steps.push(total);
  }
  return steps;
}

/** A row comes once for each step of the distribution that its draw has passed. */
function sampledWithReplacement(input: Relation, mean: number, seed: number | undefined): Relation {
  const body = callTerm('<=', nameTerm('step'), nameTerm(DRAW));
  const steps = literalTerm(poissonSteps(mean), arrayOf(Double));
  const call = callTerm('explode', callTerm('filter', steps, { kind: 'lambda', parameters: ['step'], body }));
  const drawn = select(input, [STAR, named(DRAW, callTerm('rand', seedTerm(seed)))]);
  const repeated: Relation = { kind: 'generate', input: drawn, call, placement: 'hidden' };
  return { kind: 'rename', input: repeated, changes: [[DRAW, null]] };
}

export function sampled(input: Relation, fraction: number, { seed, withReplacement }: SampleOptions = {}): Relation {
  if (withReplacement) return sampledWithReplacement(input, checkFraction(fraction, MAX_MEAN_COPIES), seed);
  return keptByChance(input, literalTerm(checkFraction(fraction), Double), seed);
}

const DRAW_RANGE = 2 ** 52;

/**
 * A number from 0 up to `DRAW_RANGE` that depends on a row's values, and on which copy of those values it is.
 * Each part of a split is a query of its own, so the order and the partitions in which rows arrive must not matter.
 */
function stableDraw(columns: readonly KnownColumn[], seed: Term): Term {
  const keys = columns.map(({ term, type }) =>
    containsType(type, ({ kind }) => kind === 'map') ? cast(term, Text) : term,
  );
  const over = { partitionBy: keys, orders: [{ term: keys[0], descending: false }] };
  const hash = callTerm('xxhash64', seed, ...keys, { ...callTerm('row_number'), over });
  return callTerm('&', hash, jsLiteral(DRAW_RANGE - 1));
}

export function randomParts(input: Relation, weights: readonly number[], seed: number | undefined): Relation[] {
  const total = Array.isArray(weights) ? sumOf(weights, (weight: number) => (weight >= 0 ? weight : Number.NaN)) : 0;
  if (!(total > 0 && Number.isFinite(total))) {
    throw invalidArgument({
      detail: `Weights are an array of numbers, none negative and not all 0, and not ${describeValue(weights)}`,
    });
  }
  const sharedSeed = seedTerm(seed);
  const boundary = (part: number): number => Math.round((sumOf(weights.slice(0, part), Number) / total) * DRAW_RANGE);
  return weights.map((_, part) =>
    derived([input], ({ relation, columns }) => {
      const drawn = select(relation, [STAR, named(DRAW, stableDraw(columns, sharedSeed))]);
      const isInPart = callTerm(
        'between',
        nameTerm(DRAW),
        jsLiteral(boundary(part)),
        jsLiteral(boundary(part + 1) - 1),
      );
      return select(where(drawn, isInPart), termsOf(columns));
    }),
  );
}
