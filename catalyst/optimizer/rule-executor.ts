import { defineError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { sameType } from '../../core/types.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import type { Rule } from './rule.ts';

export interface RuleBatch {
  readonly name: string;
  /** A fixed-point batch repeats until none of its rules changes the plan. */
  readonly repeat: 'once' | 'fixed-point';
  readonly rules: readonly Rule[];
  /** Checks this batch's changes, whatever the options say. */
  readonly validate?: boolean;
}

export interface ExecutorOptions {
  /** Checks the plan after each change, and names the rule that broke it. */
  readonly validate?: boolean;
  readonly onChange?: ((rule: Rule, before: LogicalPlan, after: LogicalPlan) => void) | undefined;
}

const MAX_ROUNDS = 100;

const doesNotConverge = defineError(
  'RULE_DOES_NOT_CONVERGE',
  (p: { batch: string; rules: string[] }) =>
    `After ${MAX_ROUNDS} rounds of the batch ${p.batch}, these rules still change the plan: ${p.rules.join(', ')}.`,
);

const brokenPlan = defineError(
  'PLAN_VALIDATION_FAILED_RULE_IN_BATCH',
  (p: { rule: string; fault: string }) => `The rule ${p.rule} broke the plan: ${p.fault}.`,
);

function faultIn(before: LogicalPlan, after: LogicalPlan): string | undefined {
  const dangling = after.freeColumns[0];
  if (dangling) return `it uses ${quoteName(dangling.name)} where nothing produces it`;
  const sameSchema =
    before.output.length === after.output.length &&
    before.output.every(({ name, type }, i) => name === after.output[i].name && sameType(type, after.output[i].type));
  return sameSchema ? undefined : 'it changed the schema';
}

export function executeBatches(
  input: LogicalPlan,
  batches: readonly RuleBatch[],
  context: QueryContext,
  options: ExecutorOptions = {},
): LogicalPlan {
  let plan = input;
  const lastLeftAlone = new Map<Rule, LogicalPlan>();
  const changes = (rule: Rule, validate = options.validate): boolean => {
    const rewritten = lastLeftAlone.get(rule) === plan ? plan : rule.apply(plan, context);
    if (rewritten === plan) {
      lastLeftAlone.set(rule, plan);
      return false;
    }
    const fault = validate ? faultIn(plan, rewritten) : undefined;
    if (fault) throw brokenPlan({ rule: rule.name, fault });
    options.onChange?.(rule, plan, rewritten);
    plan = rewritten;
    return true;
  };
  for (const batch of batches) {
    for (let round = 1; ; round++) {
      const active = batch.rules.filter((rule) => changes(rule, batch.validate));
      if (active.length === 0 || batch.repeat === 'once') break;
      if (round === MAX_ROUNDS) throw doesNotConverge({ batch: batch.name, rules: active.map(({ name }) => name) });
    }
  }
  return plan;
}
