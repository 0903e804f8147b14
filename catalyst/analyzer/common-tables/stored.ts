/** Common tables whose rows come from queries of their own, which run when the query around them reads them. */
import type { Table } from '../../../core/connector/table.ts';
import { invariant, unsupported } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import type { Schema } from '../../../core/types.ts';
import { forEachPart } from '../../expressions/expression.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { scanOf } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Result, Scan } from '../../plans/nodes.ts';
import type { Context } from '../context.ts';
import { type Resolved, visibleColumns } from '../scope.ts';

/** The tables that give other rows each time that they are scanned. */
export const volatileTables = new WeakSet<Table>();

/** Whether `test` holds for any node of `plan` or of its subqueries. */
export function someNode(plan: LogicalPlan, test: (node: LogicalPlan) => boolean): boolean {
  return plan.some((node) => {
    let found = test(node);
    for (const expression of node.expressions) {
      forEachPart(expression, (part) => {
        found ||= part.kind === 'subquery' && someNode(part.plan, test);
      });
    }
    return found;
  });
}

export const isVolatile = (plan: LogicalPlan): boolean =>
  someNode(plan, (node) =>
    node instanceof Scan ? volatileTables.has(node.args.table) : !node.expressions.every(isDeterministic),
  );

export function readAs(table: Table, name: string): Resolved {
  const plan = scanOf(table);
  return { plan, columns: plan.output.map((column) => ({ column, name: column.name, qualifier: [name] })) };
}

export const schemaOf = (resolved: Resolved): Schema =>
  visibleColumns(resolved).map(({ name, column: { type } }) => ({ name, type, nullable: true }));

export function queryOf(name: string, resolved: Resolved): Result {
  if (resolved.plan.freeColumns.length > 0) {
    throw unsupported({
      feature: `The common table ${quoteName(name)}, which is recursive or volatile and uses columns of an outer query,`,
    });
  }
  return new Result({ columns: visibleColumns(resolved).map(({ column }) => column) }, resolved.plan);
}

/** Stands in a plan for a table that is made later, by `load`. */
export class DeferredTable implements Table {
  statistics: Table['statistics'];
  private loaded: Table | undefined;

  constructor(
    readonly name: string,
    readonly schema: Schema,
    private readonly load: () => Promise<Table>,
  ) {}

  get module(): string | undefined {
    return this.loaded?.module;
  }

  partitions: Required<Table>['partitions'] = async (request) => {
    this.loaded = await this.load();
    return this.loaded.partitions?.(request) ?? [undefined];
  };

  scan: Table['scan'] = (context) => {
    invariant(this.loaded, 'A table is scanned before its partitions are listed');
    return this.loaded.scan(context);
  };
}

/** The rows of `resolved`, computed once for all their readers. */
export function sharedTable(name: string, resolved: Resolved, { materialize }: Context): Table {
  const query = queryOf(name, resolved);
  let rows: Promise<Table> | undefined;
  return new DeferredTable(`shared ${name}`, schemaOf(resolved), () => {
    rows ??= materialize(query);
    return rows;
  });
}
