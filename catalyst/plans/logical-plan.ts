import { uniqueBy } from '../../core/collections.ts';
import { type Attribute, columnsIn, type Expression, idsOf, type Rewrite } from '../expressions/expression.ts';
import type { ColumnNamer } from '../expressions/print.ts';
import { printTree } from '../trees/print-tree.ts';
import { TreeNode } from '../trees/tree-node.ts';

/**
 * A node of a resolved query: immutable `args` and children. A subclass's constructor takes `(args, ...children)`.
 *
 * Nodes refer to columns by id and never by position, so the order of `output` means nothing, and a column that
 * nobody asks for costs nothing.
 */
export abstract class LogicalPlan<Args extends object = object> extends TreeNode<LogicalPlan> {
  abstract readonly kind: string;
  readonly children: readonly LogicalPlan[];
  #output: readonly Attribute[] | undefined;
  #outputIds: ReadonlySet<number> | undefined;
  #references: readonly Attribute[] | undefined;
  #freeColumns: readonly Attribute[] | undefined;

  constructor(
    readonly args: Args,
    ...children: LogicalPlan[]
  ) {
    super();
    this.children = children;
  }

  protected abstract computeOutput(): readonly Attribute[];

  /** What follows the kind in a printed plan. */
  abstract describe(nameOf: ColumnNamer): string;

  /** `args` with each of its expressions rewritten. Nodes that evaluate expressions override this. */
  protected mapArgs(_rewrite: Rewrite): Args {
    return this.args;
  }

  /** Input columns that the node uses as they are, as grouping keys or sort keys. */
  protected get keyColumns(): readonly Attribute[] {
    return [];
  }

  get output(): readonly Attribute[] {
    this.#output ??= this.computeOutput();
    return this.#output;
  }

  get outputIds(): ReadonlySet<number> {
    this.#outputIds ??= idsOf(this.output);
    return this.#outputIds;
  }

  get expressions(): Expression[] {
    const expressions: Expression[] = [];
    this.mapArgs((expression) => {
      expressions.push(expression);
      return expression;
    });
    return expressions;
  }

  /** The columns that this node itself uses. */
  get references(): readonly Attribute[] {
    this.#references ??= columnsIn([...this.expressions, ...this.keyColumns]);
    return this.#references;
  }

  /** Columns that this tree uses but does not produce: a subquery's references to the query around it. */
  get freeColumns(): readonly Attribute[] {
    const isFree = ({ id }: Attribute): boolean => !this.children.some((child) => child.outputIds.has(id));
    this.#freeColumns ??= uniqueBy(
      [...this.references.filter(isFree), ...this.children.flatMap((child) => child.freeColumns)],
      (column) => column.id,
    );
    return this.#freeColumns;
  }

  mapExpressions(rewrite: Rewrite): this {
    let changed = false;
    const args = this.mapArgs((expression) => {
      const rewritten = rewrite(expression);
      changed ||= rewritten !== expression;
      return rewritten;
    });
    return changed ? this.copy(args, this.children) : this;
  }

  withArgs(changes: Partial<Args>): this {
    return this.copy({ ...this.args, ...changes }, this.children);
  }

  override toString(): string {
    return printTree<LogicalPlan>(this, (node, nameOf) => `${node.kind} ${node.describe(nameOf)}`);
  }

  protected copyWithChildren(children: readonly LogicalPlan[]): this {
    return this.copy(this.args, children);
  }

  private copy(args: Args, children: readonly LogicalPlan[]): this {
    return new (this.constructor as new (args: Args, ...children: LogicalPlan[]) => this)(args, ...children);
  }
}

export abstract class UnaryPlan<Args extends object = object> extends LogicalPlan<Args> {
  get child(): LogicalPlan {
    return this.children[0];
  }

  withChild(child: LogicalPlan): this {
    return child === this.child ? this : this.copyWithChildren([child]);
  }

  protected computeOutput(): readonly Attribute[] {
    return this.child.output;
  }
}
