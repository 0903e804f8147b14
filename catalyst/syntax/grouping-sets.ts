import { range } from '../../core/collections.ts';
import { limitExceeded } from '../../core/errors.ts';
import type { Term } from './terms.ts';

/** An item of GROUP BY that groups in several ways at once. */
export interface GroupingSets {
  readonly kind: 'groupingSets';
  /** In the order of the bits of `grouping_id()`. They may repeat. */
  readonly keys: readonly Term[];
  readonly sets: readonly (readonly Term[])[];
}

const MAX_GROUPING_SETS = 4096;

export function checkSetCount(count: number): void {
  if (count > MAX_GROUPING_SETS) throw limitExceeded({ what: 'The number of grouping sets', limit: MAX_GROUPING_SETS });
}

/** Every prefix of `units`. The terms of a unit stay together. */
export function rollup(units: readonly (readonly Term[])[]): GroupingSets {
  const sets = range(units.length + 1).map((dropped) => units.slice(0, units.length - dropped).flat());
  return { kind: 'groupingSets', keys: units.flat(), sets };
}

/** Every subset of `units`. */
export function cube(units: readonly (readonly Term[])[]): GroupingSets {
  checkSetCount(2 ** units.length);
  const sets = range(2 ** units.length).map((dropped) => units.filter((_, i) => !((dropped >> i) & 1)).flat());
  return { kind: 'groupingSets', keys: units.flat(), sets };
}
