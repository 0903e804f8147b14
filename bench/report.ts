import type { BySide, ModeResult, Times } from './measure.ts';

const PHASES = [
  { label: 'first', key: 'firstMillis' },
  { label: 'warm', key: 'warmMillis' },
] as const;

export const ratioOf = ({ quern, rival }: BySide<Times>, key: keyof Times): number => rival[key] / quern[key];

/** A Markdown table that is also aligned as plain text. */
export function markdownTable(rows: readonly string[][]): string {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join(' | ')} |`;
  const rule = widths.map((width, i) => (i === 0 ? '-' : ':').padStart(width, '-'));
  return [rows[0], rule, ...rows.slice(1)].map(line).join('\n');
}

const timeCells = (times: BySide<Times>): string[] =>
  PHASES.flatMap(({ key }) => [
    times.quern[key].toFixed(1),
    times.rival[key].toFixed(1),
    `${ratioOf(times, key).toFixed(2)}x`,
  ]);

export function formatResult({ mode, rival, engines, queries, geometricMean }: ModeResult): string {
  const headings = PHASES.flatMap(({ label }) => [`Quern ${label}`, `${rival} ${label}`, `vs ${rival}`]);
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
    ...Object.entries({ quern: 'Quern', rival }).map(([side, name]) => {
      const { loadMillis, peakBytes } = side === 'quern' ? engines.quern : engines.rival;
      return [name, loadMillis.toFixed(0), peakBytes ? (peakBytes / 2 ** 20).toFixed(0) : '-'];
    }),
  ]);
  const title = mode === 'cached' ? '## Cached' : '## From Parquet';
  return [title, times, problems.join('\n'), resources].filter(Boolean).join('\n\n');
}
