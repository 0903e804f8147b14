import { type Attribute, type FramedCall, mapFramedCall, type Rewrite } from '../expressions/expression.ts';
import { type ColumnNamer, printFramedCall } from '../expressions/print.ts';
import type { SortOrder } from '../functions/scalar/sort-key.ts';
import { describeOrders, listOf } from './describe.ts';
import { UnaryPlan } from './logical-plan.ts';

export interface WindowKeys {
  readonly partitionBy: readonly Attribute[];
  readonly orders: readonly SortOrder<Attribute>[];
}

export interface WindowColumn {
  readonly column: Attribute;
  readonly call: FramedCall;
}

export const windowKeyColumns = ({ partitionBy, orders }: WindowKeys): Attribute[] => [
  ...partitionBy,
  ...orders.map(({ expression }) => expression),
];

export function describeWindow(
  keys: WindowKeys & { readonly functions: readonly Pick<WindowColumn, 'call'>[] },
  nameOf: ColumnNamer,
): string {
  const order = describeOrders({ orders: keys.orders }, nameOf);
  return `partition=${listOf(keys.partitionBy, nameOf)} order=${order} ${listOf(keys.functions, ({ call }) => printFramedCall(call, nameOf))}`;
}

/** Adds columns that are computed from the other rows of each row's partition. It does not keep its input's order. */
export class Window extends UnaryPlan<WindowKeys & { readonly functions: readonly WindowColumn[] }> {
  readonly kind = 'Window';

  protected override computeOutput(): readonly Attribute[] {
    return [...this.child.output, ...this.args.functions.map(({ column }) => column)];
  }

  protected override get keyColumns(): readonly Attribute[] {
    return windowKeyColumns(this.args);
  }

  protected override mapArgs(rewrite: Rewrite): Window['args'] {
    const functions = this.args.functions.map(({ column, call }) => ({ column, call: mapFramedCall(call, rewrite) }));
    return { ...this.args, functions };
  }

  describe(nameOf: ColumnNamer): string {
    return describeWindow(this.args, nameOf);
  }
}
