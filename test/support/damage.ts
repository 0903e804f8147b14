import fc from 'fast-check';

/** Copies of a file with a few bytes changed, or with its end cut off. They are the same in every run. */
export function damagedCopies(bytes: Uint8Array, count: number): Uint8Array[] {
  const place = fc.noBias(fc.nat(bytes.length - 1));
  const changed = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = Uint8Array.from(bytes);
    for (const [at, byte] of changes) copy[at] = byte;
    return copy;
  });
  const cut = place.map((length) => bytes.subarray(0, length + 1));
  return fc.sample(fc.oneof({ arbitrary: changed, weight: 9 }, { arbitrary: cut, weight: 1 }), {
    numRuns: count,
    seed: 1,
  });
}
