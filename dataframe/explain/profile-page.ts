import { sumOf } from '../../core/collections.ts';
import type { OperatorProfile, QueryProfile } from '../../runtime/profile/query-profile.ts';
import { describeAlternative, formatBytes, formatCount, formatTime } from './figures.ts';
import { type Markup, markup } from './markup.ts';
import { cells, header, page } from './page.ts';
import { taskTimeline } from './timeline.ts';

const operatorsIn = (operator: OperatorProfile): OperatorProfile[] => [
  operator,
  ...operator.children.flatMap(operatorsIn),
];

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
  const { root, planningTime, executionTime, tasks } = profile;
  const retries = sumOf(tasks, (task) => task.retries ?? 0);
  const spilled = sumOf(tasks, (task) => task.spilledBytes);
  const operators = operatorsIn(root);
  const totalTime = sumOf(operators, ({ time }) => time);
  const joins = operators.flatMap(joinSection);
  const body = markup`
<p>Rows: ${formatCount(root.rows)}. Planning: ${formatTime(planningTime)}. Execution: ${formatTime(executionTime)}.
${retries > 0 ? `Retries: ${retries}.` : ''} ${spilled > 0 ? `Spilled: ${formatBytes(spilled)}.` : ''}</p>
${query === undefined ? [] : markup`<pre>${query.replaceAll('\r\n', '\n')}</pre>`}
<h2>Tasks</h2>
${taskTimeline(profile)}
<h2>Sources</h2>
<table>${header('Source', 'Columns', 'Pushed down', 'Rows', 'Decoded', 'Time')}${operators.flatMap(sourceRow)}</table>
<h2>Plan</h2>
<p>Times are each operator's own, summed over threads. Point at an operator to see all of it.</p>
<div class="wide">${planGraph(operators, totalTime)}</div>
${joins.length === 0 ? [] : markup`<h2>Joins</h2>${joins}`}`;
  return page('Query profile', body);
}
