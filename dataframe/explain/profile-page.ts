import { sumOf } from '../../core/collections.ts';
import type { OperatorProfile, QueryProfile } from '../../runtime/profile/query-profile.ts';
import { describeAlternative, formatBytes, formatCount, formatTime } from './figures.ts';
import { type Markup, markup } from './markup.ts';
import { timeline } from './timeline.ts';

const STYLE = markup`
body { font: 14px system-ui, sans-serif; color: #1c2430; background: #fff; margin: 2rem; }
h2 { margin-top: 2rem; }
h3 { font-size: 1em; margin-bottom: 0; }
pre { background: #f3f5f8; padding: 1em; white-space: pre-wrap; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: 0.25em 1.5em 0.25em 0; border-bottom: 1px solid #dde2e9; }
td:first-child, td:nth-child(n + 4) { white-space: nowrap; }
.chosen { font-weight: bold; }
.wide { overflow-x: auto; }
svg { font-size: 12px; }
polyline { fill: none; stroke: #aab4c2; }
.box { fill: #fff; stroke: #aab4c2; }
.share { fill: #ffd9a0; }
.name { font: bold 11px monospace; }
.misjudged { fill: #c4180c; }
`;

const operatorsIn = (operator: OperatorProfile): OperatorProfile[] => [
  operator,
  ...operator.children.flatMap(operatorsIn),
];

const header = (...titles: string[]): Markup => markup`<tr>${titles.map((title) => markup`<th>${title}</th>`)}</tr>`;
const cells = (...texts: string[]): Markup[] => texts.map((text) => markup`<td>${text}</td>`);

function sourceRow({ source, rows, time }: OperatorProfile): Markup | [] {
  if (!source) return [];
  const { name, columns, filters, limit, bytes } = source;
  const pushed = [...filters, ...(limit === undefined ? [] : [`limit ${limit}`])].join('; ') || 'nothing';
  return markup`<tr>${cells(name, columns.join(', '), pushed, formatCount(rows), formatBytes(bytes), formatTime(time))}</tr>`;
}

function joinSection({ description, join }: OperatorProfile): Markup | [] {
  if (!join) return [];
  const rows = join.alternatives.map(
    (way) =>
      markup`<tr class="${way.isChosen ? 'chosen' : ''}">${cells(formatTime(way.cost), describeAlternative(way))}</tr>`,
  );
  return markup`<h3>${description}</h3>
<p>It was ${join.reason}.</p>
<table>${header('Expected cost', 'Way')}${rows}</table>`;
}

/** A profile as one HTML page, which has no script and loads nothing. `query` is text to show at its top. */
export async function profilePage(profile: QueryProfile, { query }: { query?: string } = {}): Promise<string> {
  const { planGraph } = await import('./plan-graph.ts');
  const { root, planningTime, executionTime } = profile;
  const operators = operatorsIn(root);
  const totalTime = sumOf(operators, ({ time }) => time);
  const joins = operators.flatMap(joinSection);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Query profile</title>
<style>${STYLE}</style>
<h1>Query profile</h1>
<p>Rows: ${formatCount(root.rows)}. Planning: ${formatTime(planningTime)}. Execution: ${formatTime(executionTime)}.</p>
${query === undefined ? [] : markup`<pre>${query.replaceAll('\r\n', '\n')}</pre>`}
<h2>Tasks</h2>
<div class="wide">${timeline(profile)}</div>
<h2>Sources</h2>
<table>${header('Source', 'Columns', 'Pushed down', 'Rows', 'Decoded', 'Time')}${operators.flatMap(sourceRow)}</table>
<h2>Plan</h2>
<p>Times are each operator's own, summed over threads. Point at an operator to see all of it.</p>
<div class="wide">${planGraph(operators, totalTime)}</div>
${joins.length === 0 ? [] : markup`<h2>Joins</h2>${joins}`}
</html>
`.text;
}
