import { Graph, layout, type Point } from '@dagrejs/dagre';
import type { OperatorProfile } from '../../runtime/profile/query-profile.ts';
import { describeEstimate, estimateError, formatCount, formatTime } from './figures.ts';
import { colourOf, type Markup, markup } from './markup.ts';

const [WIDTH, HEIGHT] = [330, 70];
const LINE_LENGTH = 46;

/** An estimate that is off by this factor is marked. */
const LARGE_ERROR = 10;

const shortened = (text: string): string => (text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH - 1)}…` : text);

function box(operator: OperatorProfile, { x, y }: Point, totalTime: number): Markup {
  const { description, rows, time, stage, isReused } = operator;
  const share = totalTime > 0 ? time / totalTime : 0;
  return markup`<g transform="translate(${x - WIDTH / 2} ${y - HEIGHT / 2})">
<title>${description}</title>
<rect class="box" width="${WIDTH}" height="${HEIGHT}"/>
<rect width="5" height="${HEIGHT}" fill="${colourOf(stage)}"/>
<rect class="share" x="5" y="47" width="${share * (WIDTH - 5)}" height="22"/>
<text class="name" x="12" y="19">${shortened(description)}</text>
<text class="${estimateError(operator) >= LARGE_ERROR ? 'misjudged' : ''}" x="12" y="39">${formatCount(rows)} ${rows === 1 ? 'row' : 'rows'}; ${describeEstimate(operator)}</text>
<text x="12" y="62">${formatTime(time)} (${Math.round(100 * share)}%), ${isReused ? 'reuses ' : ''}stage ${stage}</text>
</g>`;
}

/** A box for each operator, with rows flowing up along lines that thicken with their number. */
export function planGraph(operators: readonly OperatorProfile[], totalTime: number): Markup {
  const graph = new Graph().setGraph({ nodesep: 18, ranksep: 22, marginx: 2, marginy: 2 });
  const idOf = (operator: OperatorProfile): string => String(operators.indexOf(operator));
  const edges = operators.flatMap((parent) => parent.children.map((child) => ({ parent, child })));
  for (const operator of operators) graph.setNode(idOf(operator), { width: WIDTH, height: HEIGHT });
  for (const { parent, child } of edges) graph.setEdge(idOf(parent), idOf(child), {});
  // A tree has no crossings to remove, and reordering would swap probe and build sides.
  layout(graph, { disableOptimalOrderHeuristic: true });

  const lines = edges.map(({ parent, child }) => {
    const points: Point[] = graph.edge(idOf(parent), idOf(child)).points;
    const path = points.map(({ x, y }) => `${x},${y}`).join(' ');
    return markup`<polyline points="${path}" stroke-width="${1 + Math.log10(child.rows + 1)}"/>`;
  });
  const boxes = operators.map((operator) => box(operator, graph.node(idOf(operator)), totalTime));
  const { width, height } = graph.graph();
  return markup`<svg role="img" aria-label="The plan" width="${width}" height="${height}">${lines}${boxes}</svg>`;
}
