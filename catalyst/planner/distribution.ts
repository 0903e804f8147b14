import type { Attribute } from '../expressions/expression.ts';

/**
 * How a plan's rows are spread over partitions. Each key of a hash lists the ids of columns that hold the same values.
 * With `buckets`, the partitions are that many buckets of a table. In a `sequence` the plan's ordering holds across them.
 */
export type Distribution =
  | { readonly kind: 'scattered' | 'sequence' | 'single' | 'broadcast' }
  | { readonly kind: 'hash'; readonly keys: readonly (readonly number[])[]; readonly buckets?: number | undefined };

/**
 * What an operator asks of an input. `clustered` wants equal keys in one partition; `hash` wants that by exactly these
 * keys in this order, in as many `buckets`, so that two inputs line up.
 */
export type Requirement =
  | { readonly kind: 'any' | 'single' | 'broadcast' }
  | { readonly kind: 'hash' | 'clustered'; readonly keys: readonly Attribute[]; readonly buckets?: number | undefined };

export const SCATTERED: Distribution = { kind: 'scattered' };
export const SEQUENCE: Distribution = { kind: 'sequence' };
export const SINGLE = { kind: 'single' } as const;
export const BROADCAST = { kind: 'broadcast' } as const;
export const ANY: Requirement = { kind: 'any' };

export const hashedOn = (keys: readonly Attribute[], buckets?: number): Distribution => ({
  kind: 'hash',
  keys: keys.map(({ id }) => [id]),
  buckets,
});

export const bucketCountOf = (distribution: Distribution): number | undefined =>
  distribution.kind === 'hash' ? distribution.buckets : undefined;

export function satisfies(provided: Distribution, required: Requirement): boolean {
  if (required.kind === 'any') return true;
  if (!('keys' in required)) return provided.kind === required.kind;
  if (provided.kind !== 'hash') return provided.kind === 'single' && required.kind === 'clustered';
  if (required.kind === 'clustered')
    return provided.keys.every((ids) => required.keys.some(({ id }) => ids.includes(id)));
  return (
    provided.buckets === required.buckets &&
    provided.keys.length === required.keys.length &&
    provided.keys.every((ids, i) => ids.includes(required.keys[i].id))
  );
}

export const distributionKey = (distribution: Distribution): string =>
  distribution.kind === 'hash' ? `${distribution.keys.join(';')} ${distribution.buckets}` : distribution.kind;
