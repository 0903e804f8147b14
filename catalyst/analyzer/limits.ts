import { getOrCreate, sumOf } from '../../core/collections.ts';
import { limitExceeded, messageOf } from '../../core/errors.ts';
import { type Expression, isCall } from '../expressions/expression.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';

const MAX_DEPTH = 600;
/** A projection takes less of the stack than other steps, and programs chain many. */
const PROJECTION_DEPTH = 0.5;
const MAX_RELATIONS = 50_000;
const MAX_SUBQUERIES = 300;
const MAX_CALLS = 5000;

function check(what: string, amount: number, limit: number): void {
  if (amount > limit) throw limitExceeded({ what, limit });
}

/** A level's share of the stack varies with its kind, and the caller may have used some, so the stack can end first. */
function withinStack<T>(resolve: () => T): T {
  try {
    return resolve();
  } catch (error) {
    if (messageOf(error) !== 'Maximum call stack size exceeded') throw error;
    throw limitExceeded({ what: 'The depth of the query', limit: MAX_DEPTH });
  }
}

/**
 * Refuses a query that later steps, which recurse over its trees, could not finish. Short text can mean a vast tree:
 * each use of a common table is a copy of it, and a function such as `nullif` repeats an argument.
 */
export class SizeLimits {
  private depth = 0;
  private relations = 0;
  private subqueries = 0;
  private readonly heights = new WeakMap<LogicalPlan, number>();
  private readonly callCounts = new WeakMap<Expression, number>();

  expression(resolve: () => Expression): Expression {
    this.descend();
    const expression = resolve();
    this.depth--;
    check('The number of operations in one expression', this.callsIn(expression), MAX_CALLS);
    if (expression.kind === 'subquery') check('The number of subqueries', ++this.subqueries, MAX_SUBQUERIES);
    return expression;
  }

  relation<Resolved extends { readonly plan: LogicalPlan }>(resolve: () => Resolved): Resolved {
    check('The number of relations, with views and common tables written out,', ++this.relations, MAX_RELATIONS);
    this.descend();
    const resolved = this.depth === 1 ? withinStack(resolve) : resolve();
    this.depth--;
    this.heightOf(resolved.plan, 0);
    return resolved;
  }

  private descend(): void {
    check('The depth of the query', ++this.depth, MAX_DEPTH);
  }

  private heightOf(plan: LogicalPlan, above: number): number {
    check('The depth of the query', above + (this.heights.get(plan) ?? 0), MAX_DEPTH);
    const own = plan.kind === 'Project' ? PROJECTION_DEPTH : 1;
    return getOrCreate(this.heights, plan, () =>
      plan.children.reduce((height, child) => Math.max(height, own + this.heightOf(child, above + own)), 0),
    );
  }

  private callsIn(expression: Expression): number {
    if (!('args' in expression)) return 0;
    // The cast of a literal is folded away, and an IN list may have one for each value.
    if (isCall(expression, 'cast') && expression.args[0].kind === 'literal') return 0;
    return getOrCreate(this.callCounts, expression, () => 1 + sumOf(expression.args, (arg) => this.callsIn(arg)));
  }
}
