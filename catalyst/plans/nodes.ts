import type { ScanRequest, SourceFilter, Table, TopN } from '../../core/connector/table.ts';
import {
  type AggregateCall,
  type Attribute,
  asNullable,
  type Definition,
  type Expression,
  isLiteral,
  type Rewrite,
} from '../expressions/expression.ts';
import { type ColumnNamer, printDefinition, printExpression } from '../expressions/print.ts';
import type { SortOrder } from '../functions/scalar/sort-key.ts';
import { describeLimit, describeOrders, describeScan, listOf } from './describe.ts';
import type { JoinMethod } from './hints.ts';
import { LogicalPlan, UnaryPlan } from './logical-plan.ts';

const mapDefinitions = <E extends Expression>(
  definitions: readonly Definition<E>[],
  rewrite: Rewrite,
): Definition<E>[] => definitions.map(({ column, expression }) => ({ column, expression: rewrite(expression) as E }));

const mapRows = (rows: readonly (readonly Expression[])[], rewrite: Rewrite): Expression[][] =>
  rows.map((row) => row.map((cell) => rewrite(cell)));

export interface ScanArgs {
  readonly table: Table;
  readonly columns: readonly Attribute[];
  /** Where each of `columns` is in the table's schema. */
  readonly positions: readonly number[];
  readonly fields?: ScanRequest['fields'];
  /** What the source has agreed to apply. */
  readonly filters: readonly SourceFilter[];
  readonly topN?: TopN | undefined;
  readonly limit?: number | undefined;
  /** If `table` is an aggregate that a source computes, the scan whose rows it groups. */
  readonly groups?: ScanArgs | undefined;
  /** If `table` is the result of a plan that a source runs, the tables which that plan reads. */
  readonly replaces?: readonly Table[] | undefined;
}

/** Reads a table. */
export class Scan extends LogicalPlan<ScanArgs> {
  readonly kind = 'Scan';

  protected computeOutput(): readonly Attribute[] {
    return this.args.columns;
  }

  describe(nameOf: ColumnNamer): string {
    return describeScan(this.args, nameOf);
  }
}

/** Rows that are written out in the query. */
export class Values extends LogicalPlan<{
  readonly columns: readonly Attribute[];
  readonly rows: readonly (readonly Expression[])[];
}> {
  readonly kind = 'Values';

  protected computeOutput(): readonly Attribute[] {
    return this.args.columns;
  }

  protected override mapArgs(rewrite: Rewrite): Values['args'] {
    return { ...this.args, rows: mapRows(this.args.rows, rewrite) };
  }

  describe(nameOf: ColumnNamer): string {
    return `${listOf(this.args.columns, nameOf)} rows=${this.args.rows.length}`;
  }
}

/** Adds computed columns to those of its child. */
export class Project extends UnaryPlan<{ readonly definitions: readonly Definition[] }> {
  readonly kind = 'Project';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.child.output, ...this.args.definitions.map(({ column }) => column)];
  }

  protected override mapArgs(rewrite: Rewrite): Project['args'] {
    return { definitions: mapDefinitions(this.args.definitions, rewrite) };
  }

  describe(nameOf: ColumnNamer): string {
    return listOf(this.args.definitions, (definition) => printDefinition(definition, nameOf));
  }
}

/** Keeps the rows for which `condition` is true. */
export class Filter extends UnaryPlan<{ readonly condition: Expression }> {
  readonly kind = 'Filter';

  protected override mapArgs(rewrite: Rewrite): Filter['args'] {
    return { condition: rewrite(this.args.condition) };
  }

  describe(nameOf: ColumnNamer): string {
    return printExpression(this.args.condition, nameOf);
  }
}

/** Gives a row for each distinct `keys`, or with no keys exactly one row. */
export class Aggregate extends UnaryPlan<{
  readonly keys: readonly Attribute[];
  readonly aggregates: readonly Definition<AggregateCall>[];
}> {
  readonly kind = 'Aggregate';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.args.keys, ...this.args.aggregates.map(({ column }) => column)];
  }

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.keys;
  }

  protected override mapArgs(rewrite: Rewrite): Aggregate['args'] {
    return { ...this.args, aggregates: mapDefinitions(this.args.aggregates, rewrite) };
  }

  describe(nameOf: ColumnNamer): string {
    const { keys, aggregates } = this.args;
    return `keys=${listOf(keys, nameOf)} ${listOf(aggregates, (aggregate) => printDefinition(aggregate, nameOf))}`;
  }
}

/** Gives a row for each of `projections` from every input row. */
export class Expand extends UnaryPlan<{
  readonly columns: readonly Attribute[];
  readonly projections: readonly (readonly Expression[])[];
}> {
  readonly kind = 'Expand';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.child.output, ...this.args.columns];
  }

  protected override mapArgs(rewrite: Rewrite): Expand['args'] {
    return { ...this.args, projections: mapRows(this.args.projections, rewrite) };
  }

  describe(nameOf: ColumnNamer): string {
    return `${listOf(this.args.columns, nameOf)} projections=${this.args.projections.length}`;
  }
}

/** A `mark` join keeps every left row once, with a column that says whether it has a match. */
export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti' | 'mark';

export class Join extends LogicalPlan<{
  readonly type: JoinType;
  readonly condition: Expression;
  readonly mark?: Attribute | undefined;
  /** What the left and the right side ask for. */
  readonly hints?: readonly (JoinMethod | undefined)[] | undefined;
}> {
  readonly kind = 'Join';

  get left(): LogicalPlan {
    return this.children[0];
  }

  get right(): LogicalPlan {
    return this.children[1];
  }

  protected computeOutput(): readonly Attribute[] {
    const { type, mark } = this.args;
    if (!givesRightColumns(type)) return mark ? [...this.left.output, mark] : this.left.output;
    const left = keepsUnmatchedRight(type) ? this.left.output.map(asNullable) : this.left.output;
    return [...left, ...(keepsUnmatchedLeft(type) ? this.right.output.map(asNullable) : this.right.output)];
  }

  protected override mapArgs(rewrite: Rewrite): Join['args'] {
    return { ...this.args, condition: rewrite(this.args.condition) };
  }

  describe(nameOf: ColumnNamer): string {
    const { type, condition } = this.args;
    return isLiteral(condition, true) ? type : `${type} ${printExpression(condition, nameOf)}`;
  }
}

export const givesRightColumns = (type: JoinType): boolean => type !== 'semi' && type !== 'anti' && type !== 'mark';
export const keepsUnmatchedLeft = (type: JoinType): boolean => type !== 'inner' && type !== 'right' && type !== 'semi';
export const keepsUnmatchedRight = (type: JoinType): boolean => type === 'right' || type === 'full';

/** Orders rows. Projections, filters and limits above it keep the order. */
export class Sort extends UnaryPlan<{
  readonly orders: readonly SortOrder<Attribute>[];
  readonly limit?: number | undefined;
}> {
  readonly kind = 'Sort';

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.orders.map(({ expression }) => expression);
  }

  describe(nameOf: ColumnNamer): string {
    return describeOrders(this.args, nameOf);
  }
}

/** Skips `offset` rows of its child and keeps the next `count`, which may be infinite. */
export class Limit extends UnaryPlan<{ readonly count: number; readonly offset: number }> {
  readonly kind = 'Limit';

  describe(): string {
    return describeLimit(this.args);
  }
}

/** The rows of all its children. `inputs[i]` are the columns of child `i` that become `columns`. */
export class Union extends LogicalPlan<{
  readonly columns: readonly Attribute[];
  readonly inputs: readonly (readonly Attribute[])[];
}> {
  readonly kind = 'Union';

  protected computeOutput(): readonly Attribute[] {
    return this.args.columns;
  }

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.inputs.flat();
  }

  describe(nameOf: ColumnNamer): string {
    return listOf(this.args.columns, nameOf);
  }
}

/** The root of a query: the columns that the user gets, in order and under their final names. */
export class Result extends UnaryPlan<{ readonly columns: readonly Attribute[] }> {
  readonly kind = 'Result';

  protected override computeOutput(): readonly Attribute[] {
    return this.args.columns;
  }

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.columns;
  }

  describe(): string {
    return listOf(this.args.columns, (column) => column.name);
  }
}
