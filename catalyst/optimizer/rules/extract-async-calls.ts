import { partition } from '../../../core/collections.ts';
import {
  type Attribute,
  type Call,
  type Expression,
  literal,
  mapChildren,
  newColumn,
  somePart,
  TRUE,
  type WrappedCode,
} from '../../expressions/expression.ts';
import { conjunctsOf, isNotFalse, predicate } from '../../expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../expressions/properties.ts';
import { call, typedCall } from '../../functions/call.ts';
import { scalarFunction } from '../../functions/registry.ts';
import { misplacedAsyncCall } from '../../functions/scalar/javascript.ts';
import { filtered, withColumns } from '../../plans/build.ts';
import { AwaitCall } from '../../plans/javascript.ts';
import { type LogicalPlan, UnaryPlan } from '../../plans/logical-plan.ts';
import { Filter, Join } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

const isAsyncCall = (part: Expression): part is Call & { code: WrappedCode } =>
  part.kind === 'call' && part.code?.concurrency !== undefined;

const awaits = (expression: Expression): boolean => somePart(expression, isAsyncCall);

const isNotTrue = (condition: Expression): Expression => isNotFalse(predicate('not', condition));

/** What must hold for a function that picks among its arguments to evaluate the one after `earlier`. */
function conditionsAfter({ name, args }: Call, earlier: readonly Expression[]): Expression[] | undefined {
  if (name === 'and') return earlier.map(isNotFalse);
  if (name === 'or') return earlier.map(isNotTrue);
  if (name === 'coalesce') return earlier.map((value) => call('isnull', value));
  if (name !== 'when') return earlier.length === 0 ? [] : undefined;
  const tests = earlier.filter((_, i) => i % 2 === 0);
  const isBranch = earlier.length % 2 === 1 && earlier.length < args.length;
  return tests.map((test, i) => (isBranch && i === tests.length - 1 ? test : isNotTrue(test)));
}

/** Moves async calls out of expressions, into nodes on top of `plan`. */
class Extraction {
  constructor(public plan: LogicalPlan) {}

  /** `guards` hold for just the rows that reach `expression`. It is `undefined` if those cannot be told. */
  rewrite(expression: Expression, guards: readonly Expression[] | undefined): Expression {
    if (!awaits(expression)) return expression;
    if (expression.kind === 'aggregate' && expression.filter) {
      const filter = this.rewrite(expression.filter, guards);
      return { ...expression, filter, args: expression.args.map((arg) => this.rewrite(arg, [filter])) };
    }
    if (expression.kind === 'call' && scalarFunction(expression.name).emitLazily) {
      const args: Expression[] = [];
      for (const arg of expression.args) {
        const conditions = conditionsAfter(expression, args);
        args.push(this.rewrite(arg, guards && conditions && [...guards, ...conditions]));
      }
      return { ...expression, args };
    }
    const rewritten = mapChildren(expression, (child) => this.rewrite(child, guards));
    return isAsyncCall(rewritten) ? this.await(rewritten, guards) : rewritten;
  }

  private await(
    { code, args, type }: Call & { code: WrappedCode },
    guards: readonly Expression[] | undefined,
  ): Attribute {
    if (!guards?.every(isDeterministic)) throw misplacedAsyncCall(code);
    const reached = guards.reduceRight((rest: Expression, test) => onlyIf(test, rest), TRUE);
    const values = args.slice(1).map((arg) => (guards.length === 0 ? arg : onlyIf(reached, arg)));
    const { plan, columns } = withColumns(this.plan, [reached, ...values]);
    const column = newColumn(code.name, { type, nullable: true });
    this.plan = new AwaitCall({ code, guard: columns[0], inputs: columns.slice(1), column }, plan);
    return column;
  }
}

const onlyIf = (test: Expression, value: Expression): Expression =>
  typedCall('when', value.type, test, value, literal(null, value.type));

/** Other conditions go first, unless they may fail: then an async one before them may be their guard. */
function extractFromFilter(input: LogicalPlan, condition: Expression): LogicalPlan {
  const conjuncts = conjunctsOf(condition);
  const firstAsync = conjuncts.findIndex(awaits);
  const [early, late] = partition(conjuncts, (each) => conjuncts.indexOf(each) < firstAsync || isSafe(each));
  return late.reduce(
    (plan: LogicalPlan, conjunct) => {
      const extraction = new Extraction(plan);
      const rewritten = extraction.rewrite(conjunct, []);
      return filtered(extraction.plan, [rewritten]);
    },
    filtered(input, early),
  );
}

/** Generated code cannot wait, so each async call becomes a node, which makes it for the rows that would reach it. */
export const extractAsyncCalls = defineRule('ExtractAsyncCalls', 'bottom-up', (plan) => {
  if (!plan.expressions.some(awaits)) return plan;
  if (plan instanceof Filter) return extractFromFilter(plan.child, plan.args.condition);
  if (plan instanceof Join && plan.args.type === 'inner')
    return extractFromFilter(plan.withArgs({ condition: TRUE }), plan.args.condition);
  if (!(plan instanceof UnaryPlan)) return plan;
  const extraction = new Extraction(plan.child);
  const rewritten = plan.mapExpressions((expression) => extraction.rewrite(expression, []));
  return rewritten.withChild(extraction.plan);
});
