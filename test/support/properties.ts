/** The same quick run each time. `PROPERTY_SEED=7` makes it a long one from that seed. */
export function propertyRuns(quick: number): { seed: number; numRuns: number } {
  const seed = Number(process.env.PROPERTY_SEED);
  return seed ? { seed, numRuns: 20 * quick } : { seed: 1, numRuns: quick };
}
