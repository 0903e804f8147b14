import type { SourceFilter, Table } from '../../core/connector/table.ts';
import type { Attribute, Expression } from '../expressions/expression.ts';
import { conjunctsOf } from '../expressions/predicates.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Aggregate, Filter, Join, Limit, Project, Scan, Sort } from '../plans/nodes.ts';
import { Fidelity, type SqlDialect, type SqlTable } from './dialect.ts';
import { Declined, demand, ExpressionWriter, type Operand, type Operands } from './expression-writer.ts';
import { joinSql, type Sql, type SqlStatement, sql, statementOf } from './fragment.ts';

/** A SELECT that is yet to get its list of columns. */
export interface Selection {
  readonly from: Sql;
  readonly where: readonly Sql[];
  readonly columns: Operands;
  /** Clauses that follow WHERE. Only the outermost selection has any. */
  readonly ending?: Sql | undefined;
  readonly isJoin?: boolean;
  /** The order that its rows are meant to have, which the SQL does not ask for yet. */
  readonly orders?: Sort['args']['orders'] | undefined;
  /** Some column may have a value where all the stored ones are NULL. */
  readonly isComputed?: boolean;
}

const MAX_ALIASES = 24;
const MAX_PARAMETERS = 30_000;

function unlessDeclined<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (error instanceof Declined) return undefined;
    throw error;
  }
}

const limitClause = (count: number | undefined): Sql => (count === undefined ? [] : sql` LIMIT ${String(count)}`);

export const selectOf = (items: readonly Sql[], { from, where, ending = [] }: Selection): Sql =>
  sql`SELECT ${items.length > 0 ? joinSql(items, ', ') : '1'} FROM ${from}${where.length > 0 ? ' WHERE ' : ''}${joinSql(where, ' AND ')}${ending}`;

/** Writes one statement for another system. It gives `undefined` for whatever would not mean the same there. */
export class SqlWriter {
  protected readonly expressions: ExpressionWriter;
  protected readonly maxAliases: number = MAX_ALIASES;
  private aliases = 0;

  constructor(
    private readonly dialect: SqlDialect,
    private readonly remoteOf: (table: Table) => SqlTable,
  ) {
    this.expressions = new ExpressionWriter(dialect);
  }

  /** Its columns are keyed by their ids. */
  plan(plan: LogicalPlan): Selection | undefined {
    return unlessDeclined(() => {
      const selection = this.outermost(plan);
      demand(this.statement(selection, [...selection.columns.keys()]).parameters.length <= MAX_PARAMETERS);
      return selection;
    });
  }

  /** Its columns are keyed by their positions. */
  table(table: Table, filters: readonly SourceFilter[], limit?: number): Selection | undefined {
    return unlessDeclined(() => ({ ...this.filteredTable(table, filters), ending: limitClause(limit) }));
  }

  statement(selection: Selection, keys: readonly number[]): SqlStatement {
    const items = keys.map((key) => {
      const column = selection.columns.get(key) as Operand;
      return this.dialect.output?.(column.sql, column.type) ?? column.sql;
    });
    return statementOf(selectOf(items, selection), this.dialect.parameter);
  }

  /** A subquery promises no order, so only the root may have one. */
  protected outermost(plan: LogicalPlan): Selection {
    if (plan instanceof Scan) return { ...this.scan(plan), ending: limitClause(plan.args.limit) };
    if (plan instanceof Limit) {
      demand(plan.args.offset === 0 && Number.isSafeInteger(plan.args.count));
      return { ...this.select(plan.child), ending: limitClause(plan.args.count) };
    }
    if (!(plan instanceof Sort)) return this.select(plan);
    demand(Number.isSafeInteger(plan.args.limit));
    const input = this.select(plan.child);
    const keys = plan.args.orders.flatMap(({ expression, descending, nullsFirst }) => {
      const operand = this.expressions.write(expression, input.columns);
      const key = sql`${this.expressions.comparable(operand, Fidelity.sorts)}${descending ? ' DESC' : ''}`;
      const isNative = !expression.nullable || nullsFirst === (this.dialect.sortsNullsLow !== descending);
      return isNative ? [key] : [sql`(${operand.sql} IS NULL)${nullsFirst ? ' DESC' : ''}`, key];
    });
    demand(keys.length > 0);
    return { ...input, ending: sql` ORDER BY ${joinSql(keys, ', ')}${limitClause(plan.args.limit)}` };
  }

  protected select(plan: LogicalPlan): Selection {
    // A scan's limit only says how many rows are enough, and the node that applies it is further up.
    if (plan instanceof Scan) return this.scan(plan);
    if (plan instanceof Join) return this.join(plan);
    if (plan instanceof Aggregate) return this.aggregate(plan);
    demand(plan instanceof Filter || plan instanceof Project);
    const input = this.select(plan.child);
    if (plan instanceof Filter)
      return { ...input, where: [...input.where, this.expressions.condition(plan.args.condition, input.columns)] };
    const columns = new Map(input.columns);
    for (const { column, expression } of plan.args.definitions)
      columns.set(column.id, this.expressions.write(expression, columns));
    return { ...input, columns, isComputed: true };
  }

  protected scan({ args: { table, filters, columns, positions } }: Scan): Selection {
    const whole = this.filteredTable(table, filters);
    return { ...whole, columns: new Map(columns.map(({ id }, i) => [id, whole.columns.get(positions[i]) as Operand])) };
  }

  private filteredTable(table: Table, filters: readonly SourceFilter[]): Selection {
    const { reference, columns } = this.remoteOf(table);
    const alias = this.newAlias();
    const operands = columns.map(({ name, type, fidelity, convert, isSearchable, hasIndex }): Operand => {
      const stored = [`${alias}.${this.dialect.quote(name)}`];
      const value = convert ? [convert(stored[0])] : stored;
      return { sql: value, type, fidelity, ...(isSearchable && { stored, hasIndex }) };
    });
    const where = filters.map((filter) => this.expressions.filter(filter, operands));
    return { from: sql`${reference} ${alias}`, where, columns: new Map(operands.entries()) };
  }

  protected aggregate({ child, args: { keys, aggregates } }: Aggregate): Selection {
    demand(keys.length + aggregates.length > 0);
    const input = this.select(child);
    const keyOf = (key: Attribute): Operand => {
      const operand = this.expressions.write(key, input.columns);
      return { ...operand, sql: this.expressions.groupable(operand) };
    };
    const columns = new Map(keys.map((key) => [key.id, keyOf(key)]));
    const ending = keys.length > 0 ? sql` GROUP BY ${[...columns].map((_, i) => i + 1).join(', ')}` : [];
    for (const { column, expression } of aggregates)
      columns.set(column.id, this.expressions.aggregate(expression, input.columns));
    return this.nested({ ...input, columns, ending });
  }

  protected join({ children, args: { type, condition } }: Join): Selection {
    demand(type !== 'full' && type !== 'mark');
    const [left, other] = (type === 'right' ? children.toReversed() : children).map((child) => this.select(child));
    const isOuter = type === 'left' || type === 'right';
    const right = isOuter && other.isComputed ? this.nested(other) : other;
    const columns = new Map([...left.columns, ...right.columns]);
    demand(conjunctsOf(condition).some((conjunct) => this.findsMatches(conjunct, left, right, type === 'inner')));
    const matching = [this.expressions.condition(condition, columns), ...right.where];
    if (type === 'semi' || type === 'anti') {
      const exists = sql`${type === 'anti' ? 'NOT ' : ''}EXISTS (${selectOf([], { ...right, where: matching })})`;
      return { ...left, where: [...left.where, exists] };
    }
    const joined = right.isJoin ? sql`(${right.from})` : right.from;
    const from = sql`${left.from} ${isOuter ? 'LEFT ' : ''}JOIN ${joined} ON ${joinSql(matching, ' AND ')}`;
    return { from, where: left.where, columns, isJoin: true, isComputed: Boolean(left.isComputed || right.isComputed) };
  }

  /** Whether the system can find the pairs that pass `condition` without trying them all. */
  private findsMatches(condition: Expression, left: Selection, right: Selection, canSwap: boolean): boolean {
    if (condition.kind !== 'call' || condition.name !== '=') return false;
    const [outer, inner] = [left, right].map(({ columns }) =>
      condition.args.map((arg) => (arg.kind === 'column' ? columns.get(arg.id) : undefined)).find(Boolean),
    );
    if (!outer || !inner) return false;
    const isIndexed = inner.hasIndex || (canSwap && outer.hasIndex);
    return (
      this.dialect.hasHashJoins || Boolean(isIndexed && outer.stored && inner.stored && inner.type.kind !== 'string')
    );
  }

  protected nested(selection: Selection): Selection {
    const alias = this.newAlias();
    const entries = [...selection.columns];
    const items = entries.map(([, column], i) => sql`${column.sql} AS c${String(i)}`);
    const columns = new Map(
      entries.map(([id, { type, fidelity }], i) => [id, { sql: [`${alias}.c${i}`], type, fidelity }]),
    );
    return { from: sql`(${selectOf(items, selection)}) ${alias}`, where: [], columns };
  }

  protected newAlias(): string {
    demand(this.aliases < this.maxAliases);
    return `t${++this.aliases}`;
  }
}
