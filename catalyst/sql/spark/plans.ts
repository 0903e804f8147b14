import type { Table } from '../../../core/connector/table.ts';
import { quoteName } from '../../../core/names.ts';
import { type ArrayType, Bool, type StructType } from '../../../core/types.ts';
import { type Attribute, literal } from '../../expressions/expression.ts';
import { aggregateFunction } from '../../functions/registry.ts';
import { Generate } from '../../plans/generate.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { type Aggregate, Expand, Join, Limit, Project, Scan, Sort, Union, Values } from '../../plans/nodes.ts';
import { Window } from '../../plans/window.ts';
import type { SqlDialect, SqlTable } from '../dialect.ts';
import { demand, type Operand } from '../expression-writer.ts';
import { joinSql, type Sql, sql } from '../fragment.ts';
import { type Selection, SqlWriter, selectOf } from '../plan-writer.ts';
import { applied, fieldOf } from './calls.ts';
import { operandOf, SparkExpressionWriter } from './expressions.ts';
import { sparkType } from './spelling.ts';

const SPARK: SqlDialect = {
  quote: quoteName,
  // Values are written as literals, of which Spark's optimizer makes more.
  parameter: () => '?',
  holds: () => false,
  bytewise: (text) => text,
  output: (value, type) => sql`CAST(${value} AS ${sparkType(type)})`,
  sortsNullsLow: true,
  hasHashJoins: true,
};

const JOINS = { inner: '', left: 'LEFT ', full: 'FULL ', semi: 'LEFT SEMI ', anti: 'LEFT ANTI ' };

/** Spark counts the rows of LIMIT and OFFSET together in 32 bits. */
const MAX_LIMIT = 2 ** 31 - 1;

const withColumns = (input: Selection, added: Iterable<readonly [number, Operand]>): Selection => ({
  ...input,
  columns: new Map([...input.columns, ...added]),
});

const columnsUnder = (alias: string, columns: readonly Attribute[]): Map<number, Operand> =>
  new Map(columns.map(({ id, type }, i) => [id, operandOf([`${alias}.c${i}`], type)]));

const namesFor = (columns: readonly unknown[]): string => columns.map((_, i) => `c${i}`).join(', ');

/** The writer for Spark, which has every node but those that run JavaScript. */
export class SparkSqlWriter extends SqlWriter {
  protected override readonly expressions = new SparkExpressionWriter(SPARK);
  protected override readonly maxAliases = 1000;

  constructor(remoteOf: (table: Table) => SqlTable) {
    super(SPARK, remoteOf);
  }

  protected override outermost(plan: LogicalPlan): Selection {
    // Below a filter that Spark cannot run, whatever the table was offered still saves rows.
    const selection = plan instanceof Scan ? super.scan(plan) : this.select(plan);
    return { ...selection, ending: this.expressions.orderBy(selection.orders ?? [], selection.columns) };
  }

  protected override select(plan: LogicalPlan): Selection {
    if (plan instanceof Project) return this.project(plan);
    if (plan instanceof Sort)
      return this.limited({ ...this.select(plan.child), orders: plan.args.orders }, plan.args.limit);
    if (plan instanceof Limit) return this.limited(this.select(plan.child), plan.args.count, plan.args.offset);
    if (plan instanceof Window) return this.window(plan);
    if (plan instanceof Union) return this.union(plan);
    if (plan instanceof Values) return this.values(plan);
    if (plan instanceof Expand) return this.expand(plan);
    return plan instanceof Generate ? this.generate(plan) : super.select(plan);
  }

  /** Filters that the table does not apply exactly are still in the plan. */
  protected override scan(plan: Scan): Selection {
    const { table, filters } = plan.args;
    return super.scan(plan.withArgs({ filters: filters.filter((filter) => table.pushdown?.(filter) === 'exact') }));
  }

  /** Spark would lose the order of the rows on their way to their groups. */
  protected override aggregate(plan: Aggregate): Selection {
    const selection = super.aggregate(plan);
    const heedsOrder = plan.args.aggregates.some(({ expression }) => aggregateFunction(expression.name).orderSensitive);
    demand(!(heedsOrder && selection.orders));
    return { ...selection, orders: undefined };
  }

  /** A run of inner joins stays one FROM clause, within which Spark chooses the order. */
  protected override join(plan: Join): Selection {
    const { type, condition, mark } = plan.args;
    if (type === 'right') return this.join(new Join({ type: 'left', condition }, plan.right, plan.left));
    const [left, right] = plan.children
      .map((child) => this.select(child))
      .map((side) => (type === 'full' && side.where.length > 0 ? this.nested(side) : side));
    const both = withColumns(left, right.columns).columns;
    const matching = [this.expressions.condition(condition, both), ...right.where];
    if (type === 'mark') {
      demand(mark);
      const exists = operandOf(sql`EXISTS (${selectOf([], { ...right, where: matching })})`, Bool);
      return this.nested({ ...withColumns(left, [[mark.id, exists]]), orders: undefined });
    }
    const joined = right.isJoin ? sql`(${right.from})` : right.from;
    const from = sql`${left.from} ${JOINS[type]}JOIN ${joined} ON ${joinSql(matching, ' AND ')}`;
    return { from, where: left.where, columns: type === 'semi' || type === 'anti' ? left.columns : both, isJoin: true };
  }

  protected override nested(selection: Selection): Selection {
    return { ...super.nested(selection), orders: selection.orders };
  }

  /** Each projection is a subquery, so that no expression is written twice. */
  private project({ child, args: { definitions } }: Project): Selection {
    const input = this.select(child);
    const columns = new Map(input.columns);
    for (const { column, expression } of definitions)
      columns.set(column.id, this.expressions.write(expression, columns));
    return this.nested({ ...input, columns });
  }

  private limited(input: Selection, count = Number.POSITIVE_INFINITY, offset = 0): Selection {
    const isCut = Number.isFinite(count);
    if (!isCut && offset === 0) return input;
    demand((isCut ? count : 0) + offset <= MAX_LIMIT);
    const order = this.expressions.orderBy(input.orders ?? [], input.columns);
    const ending = sql`${order}${isCut ? ` LIMIT ${count}` : ''}${offset > 0 ? ` OFFSET ${offset}` : ''}`;
    return this.nested({ ...input, ending });
  }

  private window({ child, args }: Window): Selection {
    const input = this.select(child);
    // A window with no order of its own sees the rows in that of its input.
    demand(args.orders.length > 0 || !input.orders);
    const added = args.functions.map(
      ({ column, call }) => [column.id, this.expressions.windowed(call, args, input.columns)] as const,
    );
    return this.nested({ ...withColumns(input, added), orders: undefined });
  }

  private union({ children, args: { columns, inputs } }: Union): Selection {
    const selects = children.map((child, i) => {
      const input = this.select(child);
      return selectOf(this.expressions.list(inputs[i], input.columns), input);
    });
    return this.derived(joinSql(selects, ' UNION ALL '), columns);
  }

  private values({ args: { columns, rows } }: Values): Selection {
    const written = rows.length > 0 ? rows : [columns.map(({ type }) => literal(null, type))];
    // Without `struct`, Spark would take the fields of a lone struct for the columns.
    const tuples = written.map((row) =>
      applied('struct', row.length > 0 ? this.expressions.list(row, new Map()) : [['1']]),
    );
    return {
      ...this.derived(sql`VALUES ${joinSql(tuples, ', ')}`, columns),
      where: rows.length > 0 ? [] : [['false']],
    };
  }

  private expand({ child, args: { columns, projections } }: Expand): Selection {
    const input = this.select(child);
    const rows = projections.map((row) =>
      applied(
        'named_struct',
        this.expressions.list(row, input.columns).map((cell, i) => sql`'c${String(i)}', ${cell}`),
      ),
    );
    return this.lateral(input, sql`inline(${applied('array', rows)})`, columns);
  }

  private generate({ child, args: { collection, position, columns, spreadsStructs, outer } }: Generate): Selection {
    const input = this.select(child);
    demand(!input.orders);
    const elements = this.expressions.list([collection], input.columns);
    const generator = applied(`${position ? 'pos' : ''}explode${outer ? '_outer' : ''}`, elements);
    const leading = position ? [position] : [];
    if (!spreadsStructs) return this.lateral(input, generator, [...leading, ...columns]);
    const element = { ...collection, id: -1, type: (collection.type as ArrayType).element };
    const exploded = this.lateral(input, generator, [...leading, element]);
    const [struct] = this.expressions.list([element], exploded.columns);
    const fields = columns.map(
      ({ id, type }, i) => [id, operandOf(fieldOf(struct, element.type as StructType, i), type)] as const,
    );
    return this.nested(withColumns(exploded, fields));
  }

  private lateral(input: Selection, generator: Sql, columns: readonly Attribute[]): Selection {
    demand(columns.length > 0);
    const alias = this.newAlias();
    const from = sql`${input.from} LATERAL VIEW ${generator} ${alias} AS ${namesFor(columns)}`;
    return this.nested({ ...withColumns(input, columnsUnder(alias, columns)), from, orders: undefined });
  }

  private derived(query: Sql, columns: readonly Attribute[]): Selection {
    const alias = this.newAlias();
    return {
      from: sql`(${query}) ${alias}(${namesFor(columns) || 'c0'})`,
      where: [],
      columns: columnsUnder(alias, columns),
    };
  }
}
