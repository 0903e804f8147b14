import type { ByPeer, ModeResult, Times } from './measure.ts';
import { PEER_NAMES } from './peer.ts';

const PHASES = [
  { label: 'first', key: 'firstMillis' },
  { label: 'warm', key: 'warmMillis' },
] as const;
const RIVALS = PEER_NAMES.slice(1);

/** A Markdown table that is also aligned as plain text. */
export function markdownTable(rows: readonly string[][]): string {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join(' | ')} |`;
  const rule = widths.map((width, i) => (i === 0 ? '-' : ':').padStart(width, '-'));
  return [rows[0], rule, ...rows.slice(1)].map(line).join('\n');
}

const timeCells = (times: ByPeer<Times>): string[] =>
  PHASES.flatMap(({ key }) => [
    ...PEER_NAMES.map((name) => times[name][key].toFixed(1)),
    ...RIVALS.map((name) => `${(times[name][key] / times.Quern[key]).toFixed(2)}x`),
  ]);

export function formatResult({ mode, engines, queries, geometricMean }: ModeResult): string {
  const headings = PHASES.flatMap(({ label }) => [
    ...PEER_NAMES.map((name) => `${name} ${label}`),
    ...RIVALS.map((name) => `vs ${name}`),
  ]);
  const problems = queries.flatMap((query) =>
    'problem' in query ? [`- ${query.name}: ${query.problem.split('\n')[0]}`] : [],
  );
  const meanLabel = `geometric mean of ${queries.length - problems.length}/${queries.length}`;
  const times = markdownTable([
    ['query (ms)', ...headings],
    ...queries.map((query) => [query.name, ...('times' in query ? timeCells(query.times) : headings.map(() => '-'))]),
    ...(geometricMean ? [[meanLabel, ...timeCells(geometricMean)]] : []),
  ]);
  const resources = markdownTable([
    ['engine', 'load (ms)', 'peak memory (MiB)'],
    ...PEER_NAMES.map((name) => [
      name,
      engines[name].loadMillis.toFixed(0),
      (engines[name].peakBytes / 2 ** 20).toFixed(0),
    ]),
  ]);
  const title = mode === 'cached' ? '## Cached' : '## From Parquet';
  return [title, times, problems.join('\n'), resources].filter(Boolean).join('\n\n');
}
