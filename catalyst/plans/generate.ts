import type { Attribute } from '../expressions/expression.ts';
import type { ColumnNamer } from '../expressions/print.ts';
import { listOf } from './describe.ts';
import { UnaryPlan } from './logical-plan.ts';

export interface GenerateArgs {
  /** An array or a map. */
  readonly collection: Attribute;
  /** Counts each row's elements from 0. */
  readonly position: Attribute | undefined;
  /** An array's element, a map's key and value, or with `spreadsStructs` the fields of an element. */
  readonly columns: readonly Attribute[];
  readonly spreadsStructs: boolean;
  /** A row with no elements is given once, with NULLs. */
  readonly outer: boolean;
}

export const generatedColumns = ({ position, columns }: GenerateArgs): readonly Attribute[] =>
  position ? [position, ...columns] : columns;

export const describeGenerate = (args: GenerateArgs, nameOf: ColumnNamer): string =>
  `${args.outer ? 'outer ' : ''}${nameOf(args.collection)} ${listOf(generatedColumns(args), nameOf)}`;

/** Repeats each row of its child for every element of a collection. */
export class Generate extends UnaryPlan<GenerateArgs> {
  readonly kind = 'Generate';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.child.output, ...generatedColumns(this.args)];
  }

  protected override get keyColumns(): readonly Attribute[] {
    return [this.args.collection];
  }

  describe(nameOf: ColumnNamer): string {
    return describeGenerate(this.args, nameOf);
  }
}
