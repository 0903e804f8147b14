import type { Random } from '../generated/random.ts';

/** One damaged input. */
export interface Case {
  /** What it was made from. */
  readonly origin: string;
  readonly input: Uint8Array | string;
  /** Whether it may give another result each time. */
  readonly isVolatile?: boolean;
  run(): Promise<unknown>;
}

/** Readies the sound inputs of one parser in `folder`, and gives a way to make cases of them. */
export type Target = (folder: string) => Promise<(random: Random) => Case>;

export const OPTIONS = { threads: 1, memoryLimit: '256MB' } as const;

export const AS_ARRAYS = { rowMode: 'array' } as const;

/** A folder of `test`, which the build does not copy. */
export const testFolder = (name: string): URL => new URL(`../../../test/${name}/`, import.meta.url);
