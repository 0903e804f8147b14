/** Draws the results that `npm run bench -- --json` saved, with a dot for each query, and prints each one's ratio. */
import { readFileSync, writeFileSync } from 'node:fs';
import { program } from 'commander';
import { type Markup, markup } from '../dataframe/explain/markup.ts';
import type { ModeResult } from './measure.ts';
import { ratioOf } from './report.ts';

interface Series {
  readonly label: string;
  readonly mean: number;
  readonly ratios: readonly (readonly [query: string, ratio: number])[];
}

const [WIDTH, LEFT, TOP, ROW_HEIGHT] = [860, 250, 50, 36];
const TICKS = [0.25, 0.5, 1, 2, 4, 8, 16];
const MODE_NAMES = { cached: 'cached', parquet: 'from Parquet' };

function seriesOf(argument: string): Series[] {
  const [name, path] = argument.split('=');
  const { modes }: { modes: ModeResult[] } = JSON.parse(readFileSync(path, 'utf8'));
  return modes.map(({ mode, queries, geometricMean }) => ({
    label: `${name}, ${MODE_NAMES[mode]}`,
    mean: geometricMean ? ratioOf(geometricMean, 'warmMillis') : Number.NaN,
    ratios: queries.flatMap((query) => ('times' in query ? [[query.name, ratioOf(query.times, 'warmMillis')]] : [])),
  }));
}

function xOf(ratio: number): number {
  const [least, most] = [TICKS[0], TICKS[TICKS.length - 1]];
  const share = Math.log(Math.min(Math.max(ratio, least), most) / least) / Math.log(most / least);
  return Math.round(LEFT + share * (WIDTH - LEFT - 30));
}

function drawSeries({ label, mean, ratios }: Series, row: number): Markup {
  const y = TOP + ROW_HEIGHT * (row + 0.5);
  const dots = ratios.map(
    ([, ratio], i) =>
      markup`<circle cx="${xOf(ratio)}" cy="${y + 3 * ((i % 5) - 2)}" r="3" fill="${ratio < 1 ? '#c2410c' : '#2563eb'}" opacity="0.55"/>`,
  );
  return markup`<text x="10" y="${y + 4}">${label}: ${mean.toFixed(2)}×</text>${dots}
<path d="M${xOf(mean)} ${y - 14}v28" stroke="black" stroke-width="2"/>\n`;
}

function draw(all: readonly Series[]): Markup {
  const bottom = TOP + ROW_HEIGHT * all.length;
  const grid = TICKS.map(
    (tick) => markup`<path d="M${xOf(tick)} ${TOP}V${bottom}" stroke="${tick === 1 ? '#555' : '#ddd'}"/>
<text x="${xOf(tick)}" y="${bottom + 16}" text-anchor="middle">${tick}×</text>\n`,
  );
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 26}" font-family="sans-serif" font-size="13">
<title>Quern's speed relative to its rival's</title><rect width="100%" height="100%" fill="white"/>
<text x="10" y="26" font-weight="bold">The rival's time over Quern's, warm. A dot is a query, and a bar the geometric mean.</text>
${grid}${all.map(drawSeries)}</svg>\n`;
}

program
  .name('npm run bench:chart --')
  .argument('<svg>', 'the file to write')
  .argument('<results...>', 'NAME=FILE for each saved result')
  .action((path: string, results: string[]) => {
    const all = results.flatMap(seriesOf);
    writeFileSync(path, draw(all).text);
    for (const { label, ratios } of all)
      console.log(`**${label}.** ${ratios.map(([query, ratio]) => `${query} ${ratio.toFixed(2)}`).join(', ')}.\n`);
  })
  .parse();
