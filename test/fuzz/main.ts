import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { positiveInteger } from '../../cli/arguments.ts';
import { messageOf } from '../../core/errors.ts';
import { Subprocess } from '../support/subprocess.ts';
import type { Methods } from './child.ts';
import type { Outcome } from './judge.ts';
import { TARGETS, type TargetName } from './targets.ts';

interface Options {
  readonly target: readonly TargetName[];
  readonly seed: number;
  readonly count?: number;
  readonly minutes?: number;
  readonly timeout: number;
  readonly keep?: string;
}

const PREPARATION_SECONDS = 300;
const LONGEST_REPORT = 2000;

const startChild = () => new Subprocess<Methods>(new URL('./child.js', import.meta.url));

async function fuzz(options: Options): Promise<void> {
  const { minutes = Number.POSITIVE_INFINITY, count = options.minutes ? Number.POSITIVE_INFINITY : 200 } = options;
  const deadline = Date.now() + minutes * 60_000;
  const tallies = new Map(options.target.map((target) => [target, { read: 0, refused: 0, faults: 0 }]));
  const folder = mkdtempSync(join(tmpdir(), 'quern-fuzz-'));
  let child = startChild();
  let seed = options.seed;
  try {
    for (; seed - options.seed < count && Date.now() < deadline; seed++) {
      for (const [target, tally] of tallies) {
        const { origin, input } = await child.call('prepare', { target, seed, folder }, PREPARATION_SECONDS);
        const { isRefused, fault } = await child
          .call('run', undefined, options.timeout)
          .catch((error): Outcome => ({ isRefused: true, fault: `The process ${messageOf(error)}` }));
        tally[fault ? 'faults' : isRefused ? 'refused' : 'read']++;
        if (!fault) continue;
        process.exitCode = 1;
        console.log(
          `FAILED --target ${target} --seed ${seed} --count 1 (${origin})\n${fault.slice(0, LONGEST_REPORT)}`,
        );
        if (options.keep) {
          mkdirSync(options.keep, { recursive: true });
          writeFileSync(join(options.keep, `${target}-${seed}`), input);
        }
        await child.stop();
        child = startChild();
      }
    }
  } finally {
    await child.stop();
    rmSync(folder, { recursive: true });
  }
  console.log(`Seeds ${options.seed} to ${seed - 1}`);
  for (const [target, { read, refused, faults }] of tallies)
    console.log(`${target}: ${read} read, ${refused} refused, ${faults} faults`);
}

const names = Object.keys(TARGETS);

await program
  .name('npm run test:fuzz --')
  .description('Gives damaged input to the parsers, and reports traps, hangs, unclear errors and stale bytes.')
  .addOption(new Option('--target <names...>', 'the parsers').choices(names).default(names, 'all'))
  .option('--seed <number>', 'the first seed', positiveInteger, 1)
  .option('--count <cases>', 'for each target (default: 200, unless --minutes is given)', positiveInteger)
  .option('--minutes <number>', 'stop after this long', positiveInteger)
  .option('--timeout <seconds>', 'after which a case counts as hung', positiveInteger, 30)
  .option('--keep <folder>', 'save the inputs that fail there')
  .action(fuzz)
  .parseAsync();
