import type { QuernOptions } from 'quern';

/** Answers agree in every mode, which exposes unsound rules and faults at the edges of batches. */
export const MODES: Readonly<Record<string, QuernOptions>> = {
  'checked rules': { optionalRules: 'checked' },
  'required rules only': { optionalRules: false },
  'batches of one row': { batchSize: 1 },
  'merge joins in the written order': { joinMethod: 'merge', costBased: false, batchSize: 2 },
};
