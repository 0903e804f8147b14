/** Small constructors that leave out nodes which would do nothing. */

import { getOrCreate } from '../../core/collections.ts';
import type { Table } from '../../core/connector/table.ts';
import {
  type Attribute,
  type Definition,
  define,
  type Expression,
  expressionKey,
  isLiteral,
  newColumn,
} from '../expressions/expression.ts';
import { allOf } from '../expressions/predicates.ts';
import { printExpression } from '../expressions/print.ts';
import { isDeterministic } from '../expressions/properties.ts';
import type { LogicalPlan } from './logical-plan.ts';
import { Aggregate, Filter, Project, Scan, Values } from './nodes.ts';

export function scanOf(table: Table): Scan {
  const columns = table.schema.map((field) => newColumn(field.name, field));
  return new Scan({ table, columns, positions: columns.map((_, i) => i), filters: [] });
}

export const oneRow = (): Values => new Values({ columns: [], rows: [[]] });

export const noRows = (columns: readonly Attribute[]): Values => new Values({ columns, rows: [] });

export const hasNoRows = (plan: LogicalPlan): boolean => plan instanceof Values && plan.args.rows.length === 0;

export function filtered(plan: LogicalPlan, conditions: readonly Expression[]): LogicalPlan {
  const condition = allOf(conditions);
  return isLiteral(condition, true) ? plan : new Filter({ condition }, plan);
}

export const projected = (plan: LogicalPlan, definitions: readonly Definition[]): LogicalPlan =>
  definitions.length === 0 ? plan : new Project({ definitions }, plan);

const LONGEST_GENERATED_NAME = 40;

/** Gives expressions columns of their own, in one projection over `input`. */
export class Projection {
  private readonly definitions: Definition[] = [];
  private readonly byKey = new Map<string, Attribute>();

  constructor(private readonly input: LogicalPlan) {}

  /** A column of `input` is its own column, and equal expressions share one. */
  columnFor(expression: Expression, name?: string): Attribute {
    if (expression.kind === 'column' && this.input.outputIds.has(expression.id)) return expression;
    const add = (): Attribute => {
      const definition = define(name ?? printExpression(expression).slice(0, LONGEST_GENERATED_NAME), expression);
      this.definitions.push(definition);
      return definition.column;
    };
    return isDeterministic(expression) ? getOrCreate(this.byKey, expressionKey(expression), add) : add();
  }

  get plan(): LogicalPlan {
    return projected(this.input, [...this.definitions]);
  }
}

/** `plan` with a column for each of `expressions`. */
export function withColumns(
  plan: LogicalPlan,
  expressions: readonly Expression[],
): { plan: LogicalPlan; columns: Attribute[] } {
  const projection = new Projection(plan);
  const columns = expressions.map((expression) => projection.columnFor(expression));
  return { plan: projection.plan, columns };
}

export const givesOneRow = (plan: LogicalPlan): boolean =>
  plan instanceof Project ? givesOneRow(plan.child) : plan instanceof Aggregate && plan.args.keys.length === 0;
