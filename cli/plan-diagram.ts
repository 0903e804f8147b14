import { formatTime } from '../dataframe/explain/figures.ts';
import type { PlanDiagram } from '../dataframe/index.ts';
import { escapeLines } from './formats.ts';
import type { PlanDiagramOptions } from './options.ts';
import { writeOutputFile, writeStandardOutput } from './output.ts';
import { lastQueryOf } from './script-runner.ts';
import { readScript } from './sql.ts';

function describeMeasurements({ measurements, labels }: PlanDiagram): string[] {
  if (measurements.length === 0) return [];
  const lines = measurements.map(({ point: [x, y], chosen, times, slowdown }) => {
    const fastest = times.indexOf(Math.min(...times));
    const [ours, best] = [chosen, fastest].map((plan) => `plan ${plan + 1} in ${formatTime(times[plan])}`);
    return `x=${labels[0][x]} y=${labels[1][y]}: chosen ${ours}, fastest ${best}, ratio ${slowdown.toFixed(2)}`;
  });
  const worst = Math.max(...measurements.map(({ slowdown }) => slowdown));
  return [...lines, `Worst ratio at ${measurements.length} points: ${worst.toFixed(2)}`];
}

/** Runs the script's other statements, and draws the diagram of its last query. */
export async function runPlanDiagram(text: string | undefined, options: PlanDiagramOptions): Promise<void> {
  const last = await lastQueryOf(await readScript(text, options.file), options);
  const diagram = await last.planDiagram(options);
  await writeOutputFile(options.output, diagram.svg);
  const plans = diagram.plans.map(
    ({ outline, share }, i) => `Plan ${i + 1}: ${(100 * share).toFixed(1)}%\n${outline}\n`,
  );
  await writeStandardOutput(
    escapeLines([...plans, `Plans: ${plans.length}`, ...describeMeasurements(diagram)].join('\n')),
  );
}
