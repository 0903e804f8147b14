import { colourOf, type Markup, markup } from '../explain/markup.ts';
import type { Axis } from './axes.ts';
import type { Region } from './grid.ts';

const SIDE = 540;
const [LEFT, TOP, BOTTOM] = [110, 20, 60];
const [LEGEND_WIDTH, LEGEND_LINE] = [170, 24];
const MAX_LABELS = 6;

/** The map and its legend. Pointing at a region or at its line of the legend shows the plan. */
export function drawDiagram([xAxis, yAxis]: readonly Axis[], regions: readonly Region[]): string {
  const steps = xAxis.labels.length;
  const size = SIDE / steps;
  const xOf = (step: number): number => LEFT + step * size;
  const yOf = (step: number): number => TOP + SIDE - (step + 1) * size;
  const labelsOf = ({ labels }: Axis, draw: (label: string, step: number) => Markup): Markup[] =>
    labels.flatMap((label, step) => (step % Math.ceil(steps / MAX_LABELS) === 0 ? draw(label, step) : []));

  const areas = regions.map(({ outline, cells }, i) => {
    const squares = cells.map(({ point: [x, y] }) => `M${xOf(x)} ${yOf(y)}h${size}v${size}h${-size}z`).join('');
    const share = ((100 * cells.length) / steps ** 2).toFixed(1);
    return markup`<g><title>${outline}</title>
<path d="${squares}" fill="${colourOf(i)}"/>
<rect x="${LEFT + SIDE + 24}" y="${TOP + i * LEGEND_LINE}" width="16" height="16" fill="${colourOf(i)}"/>
<text x="${LEFT + SIDE + 48}" y="${TOP + i * LEGEND_LINE + 13}">Plan ${i + 1}: ${share}%</text>
</g>`;
  });
  const height = TOP + Math.max(SIDE + BOTTOM, regions.length * LEGEND_LINE);
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${LEFT + SIDE + LEGEND_WIDTH}" height="${height}" font-family="sans-serif" font-size="13" shape-rendering="crispEdges">
<rect width="100%" height="100%" fill="white"/>
${areas}
<g text-anchor="middle">
${labelsOf(xAxis, (label, step) => markup`<text x="${xOf(step) + size / 2}" y="${TOP + SIDE + 18}">${label}</text>`)}
<text x="${LEFT + SIDE / 2}" y="${TOP + SIDE + 44}">${xAxis.title}</text>
<text transform="translate(18 ${TOP + SIDE / 2}) rotate(-90)">${yAxis.title}</text>
</g>
<g text-anchor="end">
${labelsOf(yAxis, (label, step) => markup`<text x="${LEFT - 6}" y="${yOf(step) + size / 2 + 4}">${label}</text>`)}
</g>
</svg>
`.text;
}
