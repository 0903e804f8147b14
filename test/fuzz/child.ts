/** The process that runs cases, so that a hang or a crash ends only one of them. */
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../../core/collections.ts';
import { Random } from '../generated/random.ts';
import { serve } from '../support/subprocess.ts';
import { judge } from './judge.ts';
import type { Case, Target } from './target.ts';
import { TARGETS, type TargetName } from './targets.ts';

const makers = new Map<TargetName, ReturnType<Target>>();
let current: Case;

const methods = {
  async prepare({ target, seed, folder }: { target: TargetName; seed: number; folder: string }) {
    const make = await getOrCreate(makers, target, () => TARGETS[target](mkdtempSync(join(folder, target))));
    current = make(new Random(seed));
    return { origin: current.origin, input: current.input };
  },
  run: (_: undefined) => judge(current),
};

export type Methods = typeof methods;

serve(methods);
