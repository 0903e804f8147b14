import { readFileSync, writeFileSync } from 'node:fs';
import { range } from '../../core/collections.ts';

/** The numbers of the records that pass, for each file. On disk it is a line a file: `name: 1-4,7`. */
export type Baseline = Map<string, ReadonlySet<number>>;

function formatRanges(numbers: ReadonlySet<number>): string {
  const starts = [...numbers].filter((number) => !numbers.has(number - 1));
  const spell = (first: number): string => {
    let last = first;
    while (numbers.has(last + 1)) last++;
    return last === first ? `${first}` : `${first}-${last}`;
  };
  return starts.map(spell).join(',');
}

function parseRange(text: string): number[] {
  const [first, last = first] = text.split('-').map(Number);
  return range(last - first + 1).map((offset) => first + offset);
}

export function readBaseline(path: string): Baseline {
  const lines = readFileSync(path, 'utf8').split(/\r?\n/).filter(Boolean);
  return new Map(
    lines.map((line) => {
      const [, name, ranges] = /^(.+):(?: (\d+(?:[-,]\d+)*))?$/.exec(line) ?? [];
      if (!name) throw new Error(`${path} has a line that is not a file and its ranges: ${line}`);
      return [name, new Set(ranges?.split(',').flatMap(parseRange))];
    }),
  );
}

export function writeBaseline(path: string, baseline: Baseline): void {
  const lines = [...baseline].map(([name, passing]) => `${name}: ${formatRanges(passing)}`.trimEnd());
  writeFileSync(path, `${lines.sort().join('\n')}\n`);
}
