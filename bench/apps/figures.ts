export type Contender = readonly [name: string, run: () => unknown];

export interface Comparison {
  readonly work: string;
  /** How many times each timing runs the work. */
  readonly repeats?: number;
  /** Reduces a result to something that all contenders must agree on. */
  readonly digest: (result: never) => string;
  readonly quern: readonly Contender[];
  readonly peers: readonly Contender[];
}

export const formatTime = (time: number): string => `${time.toPrecision(3).replace(/.*e.*/, time.toFixed(0))} ms`;

/** The contenders take turns, and each one's best time counts. It gives rows of a Markdown table. */
export async function compare(
  { work, repeats = 1, digest, quern, peers }: Comparison,
  runs: number,
): Promise<string[]> {
  const best = new Map<string, number>();
  const digests = new Set<string>();
  for (let round = 0; round < runs; round++) {
    for (const [name, run] of [...quern, ...peers]) {
      globalThis.gc?.();
      let result: unknown;
      const start = performance.now();
      for (let i = 0; i < repeats; i++) result = await run();
      const time = (performance.now() - start) / repeats;
      best.set(name, Math.min(time, best.get(name) ?? time));
      if (digests.add(digest(result as never)).size > 1) throw new Error(`${name} has another answer to: ${work}`);
    }
  }
  return quern.map(([name]) => {
    const ours = best.get(name) as number;
    const theirs = peers.map(([peer]) => {
      const time = best.get(peer) as number;
      return `${peer} ${formatTime(time)} (${(time / ours).toFixed(2)}×)`;
    });
    return `| ${work}, ${name} | ${formatTime(ours)} | ${theirs.join(', ')} |`;
  });
}
