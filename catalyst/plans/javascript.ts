import type { Attribute, WrappedCode } from '../expressions/expression.ts';
import type { ColumnNamer } from '../expressions/print.ts';
import type { BatchTransform } from '../planner/physical-plan.ts';
import { listOf } from './describe.ts';
import { UnaryPlan } from './logical-plan.ts';

/** Replaces the rows of its child by those that JavaScript makes of them. */
export class Transform extends UnaryPlan<{
  readonly name: string;
  readonly inputs: readonly Attribute[];
  readonly columns: readonly Attribute[];
  readonly isRowWise: boolean;
  readonly transform: BatchTransform;
}> {
  readonly kind = 'Transform';

  protected override computeOutput(): readonly Attribute[] {
    return this.args.columns;
  }

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.inputs;
  }

  describe(nameOf: ColumnNamer): string {
    return `${this.args.name} ${listOf(this.args.columns, nameOf)}`;
  }
}

/** Adds `column`: what an async function gives for `inputs` in the rows where `guard` is true, and NULL in the others. */
export class AwaitCall extends UnaryPlan<{
  readonly code: WrappedCode;
  readonly guard: Attribute;
  readonly inputs: readonly Attribute[];
  readonly column: Attribute;
}> {
  readonly kind = 'AwaitCall';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.child.output, this.args.column];
  }

  protected override get keyColumns(): readonly Attribute[] {
    return [this.args.guard, ...this.args.inputs];
  }

  describe(nameOf: ColumnNamer): string {
    return `${this.args.code.name} ${listOf(this.args.inputs, nameOf)}`;
  }
}
