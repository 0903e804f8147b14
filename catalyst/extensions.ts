import { sumOf } from '../core/collections.ts';
import { defineError, messageOf, QuernError } from '../core/errors.ts';
import type { CostModel } from './cost/cost-model.ts';
import { forEachPart, transformUp } from './expressions/expression.ts';
import type { QueryContext } from './functions/definition.ts';
import { OPTIMIZER_BATCHES } from './optimizer/batches.ts';
import type { Rule } from './optimizer/rule.ts';
import type { RuleBatch } from './optimizer/rule-executor.ts';
import type { Strategy } from './planner/search.ts';
import type { LogicalPlan } from './plans/logical-plan.ts';
import { Result } from './plans/nodes.ts';

/** What a program adds to the compiler. */
export interface Extension {
  /** Each runs once on the resolved query and on each of its subqueries. It may change the rows, or refuse the query. */
  readonly analyzerRules?: readonly Rule[];
  /** They run until none changes the plan, once subqueries are joins and filters are pushed down. */
  readonly optimizerRules?: readonly Rule[];
  /** What they offer competes by cost with what the built-in strategies offer. */
  readonly strategies?: readonly Strategy[];
  /** Gives the model to use in place of `base`. */
  readonly costModel?: (base: CostModel) => CostModel;
}

const ruleFailed = defineError(
  'RULE_FAILED',
  (p: { rule: string; reason: string }) => `The rule ${p.rule} failed: ${p.reason}.`,
);

/** A rule that doubles a plan each round would fill the memory long before the executor stopped it. */
const MAX_PLAN_SIZE = 200_000;

function sizeOf(plan: LogicalPlan): number {
  let size = 1;
  for (const expression of plan.expressions) forEachPart(expression, () => size++);
  return size + sumOf(plan.children, sizeOf);
}

function faultIn(before: LogicalPlan, after: LogicalPlan): string | undefined {
  if (!after) return 'it gave no plan';
  if (after === before) return undefined;
  if (!(after instanceof Result)) return 'the root of a plan must stay its Result';
  const size = sizeOf(after);
  return size > MAX_PLAN_SIZE && size > sizeOf(before) ? 'it makes the plan grow without end' : undefined;
}

/** `rule`, named in whatever goes wrong with it. */
const guarded = (rule: Rule): Rule => ({
  name: rule.name,
  apply(plan, context) {
    try {
      const rewritten = rule.apply(plan, context);
      const fault = faultIn(plan, rewritten);
      if (fault) throw ruleFailed({ rule: rule.name, reason: fault });
      return rewritten;
    } catch (cause) {
      throw cause instanceof QuernError ? cause : ruleFailed({ rule: rule.name, reason: messageOf(cause) }, { cause });
    }
  },
});

/** Before the optimizer, subqueries are plans within expressions, which a walk over nodes does not enter. */
function throughSubqueries(rule: Rule): Rule {
  const apply = (plan: LogicalPlan, context: QueryContext): LogicalPlan => {
    const withSubqueries = plan.transformUp((node) =>
      node.mapExpressions((expression) =>
        transformUp(expression, (part) => {
          if (part.kind !== 'subquery') return part;
          const inner = apply(part.plan, context);
          return inner === part.plan ? part : { ...part, plan: inner };
        }),
      ),
    );
    return rule.apply(withSubqueries, context);
  };
  return { name: rule.name, apply };
}

export function analyzerBatches(extensions: readonly Extension[]): RuleBatch[] {
  const rules = extensions.flatMap(({ analyzerRules = [] }) => analyzerRules.map(throughSubqueries).map(guarded));
  return [{ name: 'Analyzer extensions', repeat: 'once', rules, validate: true }];
}

/** The built-in batches after the extensions' simplify and push down whatever those have made. */
export function optimizerBatches(extensions: readonly Extension[] = []): readonly RuleBatch[] {
  const rules = extensions.flatMap(({ optimizerRules = [] }) => optimizerRules.map(guarded));
  const position = OPTIMIZER_BATCHES.findIndex(({ name }) => name === 'Infer');
  return OPTIMIZER_BATCHES.toSpliced(position, 0, { name: 'Extensions', repeat: 'fixed-point', rules, validate: true });
}

export const extendedCosts = (base: CostModel, extensions: readonly Extension[]): CostModel =>
  extensions.reduce((costs, { costModel }) => costModel?.(costs) ?? costs, base);
