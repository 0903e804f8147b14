/** Physical plans with holes for values and tables, and how each run fills them. */
import { type Call, type Expression, isCall, type Literal, literal } from '../../catalyst/expressions/expression.ts';
import type { QueryContext } from '../../catalyst/functions/definition.ts';
import { foldConstants } from '../../catalyst/optimizer/rules/fold-constants.ts';
import { offeredFilters } from '../../catalyst/optimizer/rules/push-into-sources.ts';
import { searchLongLists } from '../../catalyst/optimizer/rules/search-long-lists.ts';
import { simplifyLogic } from '../../catalyst/optimizer/rules/simplify-logic.ts';
import { unwrapCasts } from '../../catalyst/optimizer/rules/unwrap-casts.ts';
import type { PhysicalPlan } from '../../catalyst/planner/physical-plan.ts';
import type { LiteralTerm } from '../../catalyst/syntax/terms.ts';
import type { Table } from '../../core/connector/table.ts';
import { internalError } from '../../core/errors.ts';
import { MAX_PRECISION } from '../../core/types.ts';

/** Has all that a reused plan may assume of a table, and holds none of its rows. */
export const standInFor = ({ name, schema, statistics }: Table): Table => ({
  name,
  schema,
  statistics,
  scan(): never {
    throw internalError({ detail: 'A reused plan was run without its tables' });
  },
});

/** At the greatest precision, an integer's type may cost the other operand digits that its value would not. */
const losesDigits = ({ name, type, args: [operand] }: Call): boolean =>
  name === 'cast' &&
  type.kind === 'decimal' &&
  type.precision === MAX_PRECISION &&
  isCall(operand, 'cast') &&
  isCall(operand.args[0], 'parameter');

const RULES_FOR_VALUES = [foldConstants, simplifyLogic, unwrapCasts, searchLongLists];

/** What the optimizer would have made of a call, had it known the values. */
const simplifyPart = (call: Expression, context: QueryContext): Expression =>
  RULES_FOR_VALUES.reduce((part, rule) => rule.rewritePart(part, context), call);

export class Template {
  /** Whether the plan is right for any values, and reads only its stand-ins. */
  isGeneral = true;
  /** The parts of operators that have a parameter in them. All others are shared by the runs. */
  private readonly varying = new Set<unknown>();
  private readonly plan: PhysicalPlan;

  constructor(
    { op, children, output, estimatedRows, cost }: PhysicalPlan,
    private readonly standIns: readonly Table[],
  ) {
    this.plan = { op, children, output, estimatedRows, cost };
    this.survey(this.plan);
  }

  /** `tables` take the places of the stand-ins, in order. */
  fill(values: readonly LiteralTerm[], tables: readonly Table[], context: QueryContext): PhysicalPlan {
    const withValues = (data: unknown): unknown => {
      if (!this.varying.has(data)) return data;
      if (Array.isArray(data)) return data.map(withValues);
      if (isCall(data as Expression, 'parameter')) {
        const { value, type } = values[((data as Call).args[0] as Literal).value as number];
        return literal(value, type);
      }
      const copy: Record<string, unknown> = { ...(data as object) };
      for (const key in copy) copy[key] = withValues(copy[key]);
      return copy.kind === 'call' ? simplifyPart(copy as unknown as Call, context) : copy;
    };
    const fillNode = (node: PhysicalPlan, conditions: readonly Expression[]): PhysicalPlan => {
      if (node.op.kind === 'Scan') {
        const scan = { ...node.op, table: tables[this.standIns.indexOf(node.op.table)] };
        return { ...node, op: { ...scan, filters: offeredFilters(scan, conditions) } };
      }
      const op = withValues(node.op) as PhysicalPlan['op'];
      const below = op.kind === 'Filter' ? op.conditions : [];
      return { ...node, op, children: node.children.map((child) => fillNode(child, below)) };
    };
    return fillNode(this.plan, []);
  }

  private survey({ op, children }: PhysicalPlan): void {
    if (op.kind === 'Scan') this.isGeneral &&= this.standIns.includes(op.table);
    else if (op.kind === 'MapBatches') this.isGeneral = false;
    else this.mark(op);
    for (const child of children) this.survey(child);
  }

  private mark(data: unknown): boolean {
    if (typeof data !== 'object' || data === null || ArrayBuffer.isView(data)) return false;
    const part = data as Expression;
    if (part.kind === 'literal' || part.kind === 'column') return false;
    if (part.kind === 'call' && losesDigits(part)) this.isGeneral = false;
    const varies = isCall(part, 'parameter') || Object.values(data).filter((each) => this.mark(each)).length > 0;
    if (varies) this.varying.add(data);
    return varies;
  }
}
