/** The text of EXPLAIN, in each of its modes. */
import { describeChange } from '../../catalyst/optimizer/trace.ts';
import { describeOperator, explainPlan } from '../../catalyst/planner/explain.ts';
import { costInMilliseconds, type JoinChoice } from '../../catalyst/planner/join-choices.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { ExplainMode } from '../../catalyst/syntax/statements.ts';
import { printTree } from '../../catalyst/trees/print-tree.ts';
import { invalidArgument } from '../../core/errors.ts';
import type { OperatorProfile, QueryProfile } from '../../runtime/profile/query-profile.ts';
import type { ActionOptions, Engine, PlannedQuery } from '../engine/engine.ts';
import { describeAlternative, describeEstimate, formatBytes, formatCount, formatTime } from './figures.ts';
import { describeTask } from './timeline.ts';

const section = (title: string, body: unknown): string => `== ${title} ==\n${body}`;

function describeChoice(join: string, { reason, alternatives }: JoinChoice): string {
  const lines = alternatives.map(
    (way) => `  ${way.isChosen ? '*' : ' '} ${formatTime(way.cost).padStart(10)}  ${describeAlternative(way)}`,
  );
  return [`${join}: ${reason}`, ...lines].join('\n');
}

function explainCosts({ physical, joins }: PlannedQuery): string {
  const choices: string[] = [];
  const plan = printTree<PhysicalPlan>(physical, (node, nameOf) => {
    const description = describeOperator(node, nameOf);
    const choice = joins.behind(node);
    if (choice) choices.push(describeChoice(description, choice));
    return `${description} (rows≈${formatCount(node.estimatedRows)}, cost≈${formatTime(costInMilliseconds(node))})`;
  });
  return choices.length === 0 ? plan : `${plan}\n\n${section('Join Choices', choices.join('\n'))}`;
}

function describeMeasured(operator: OperatorProfile): string {
  const { description, rows, time, source, isReused } = operator;
  const figures = [
    `rows=${formatCount(rows)}, ${describeEstimate(operator)}`,
    `time=${formatTime(time)}`,
    ...(source ? [`bytes=${formatBytes(source.bytes)}`] : []),
    ...(source?.saved ? [`saved≈${formatCount(source.saved.rows)} rows, ${formatBytes(source.saved.bytes)}`] : []),
    ...(isReused ? [`reuses stage ${operator.stage}`] : []),
  ];
  return `${description} (${figures.join('; ')})`;
}

function explainProfile({ root, tasks, planningTime, executionTime }: QueryProfile): string {
  return [
    printTree(root, describeMeasured),
    section('Tasks', tasks.map(describeTask).join('\n')),
    `Planning: ${formatTime(planningTime)}. Execution: ${formatTime(executionTime)}.`,
  ].join('\n\n');
}

const OF_PLANS: Record<Exclude<ExplainMode, 'analyze'>, (query: PlannedQuery) => string> = {
  physical: ({ physical }) => explainPlan(physical),
  analyzed: ({ analyzed }) => String(analyzed),
  optimized: ({ optimized }) => String(optimized),
  extended: ({ analyzed, optimized, physical }) =>
    [
      section('Analyzed Logical Plan', analyzed),
      section('Optimized Logical Plan', optimized),
      section('Physical Plan', explainPlan(physical)),
    ].join('\n\n'),
  cost: explainCosts,
  rules: ({ changes }) => changes.map(describeChange).join('\n\n') || 'No rule changed the plan.',
};

export async function explain(
  engine: Engine,
  relation: Relation,
  mode: ExplainMode,
  options?: ActionOptions,
): Promise<string> {
  if (mode === 'analyze') return explainProfile(await engine.profile(relation, options));
  if (!Object.hasOwn(OF_PLANS, mode)) {
    throw invalidArgument({ detail: `The mode must be ${Object.keys(OF_PLANS).join(', ')} or analyze, not '${mode}'` });
  }
  const query = await engine.plan(relation, { ...options, traces: true });
  await query.tables?.close();
  return OF_PLANS[mode](query);
}
