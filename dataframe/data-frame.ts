import { parseExpression } from '../catalyst/parser/parse.ts';
import { type JoinMethod, joinMethodOfHint } from '../catalyst/plans/hints.ts';
import { cube, type GroupingSets, rollup } from '../catalyst/syntax/grouping-sets.ts';
import { jsLiteral } from '../catalyst/syntax/js-literal.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import { callTerm, STAR, type Term } from '../catalyst/syntax/terms.ts';
import { invalidArgument } from '../core/errors.ts';
import { columnRefs, type SortOrder, valueTerm } from './column.ts';
import { conditionTerm, evaluated, filterTerm, itemTerms, namedTerms, orderTerms } from './items.ts';
import { allRows, eachRow, type Mapping, mapped, type Rows } from './javascript/mapping.ts';
import type { ColumnsOfSchema, RowOf } from './javascript/types.ts';
import { Query } from './query.ts';
import {
  type ColumnTypeOf,
  type Condition,
  type Dropped,
  type FromColumns,
  JOIN_TYPES,
  type Joined,
  type JoinName,
  type Merged,
  type Name,
  type NamedOperands,
  type Picked,
  type Refs,
  type Renamed,
  type Selected,
  type Unioned,
} from './types/frames.ts';
import type { Operand, Typed } from './types/operands.ts';
import type { Columns, DefaultValues, Row, UntypedColumns } from './types/sql-types.ts';
import { type ColumnsOfZod, type SchemaLike, toSchema, type ZodTable } from './zod-schema.ts';

/** A DataFrame without its methods, which is all that the compiler has to compare. */
export interface Frame<C = Columns> {
  readonly relation: Relation;
  /** Only the compiler sees this. */
  readonly columnTypes: C;
}

type OneOrMore<T> = T | readonly T[];

type SortKey<C> = Name<C> | SortOrder<Name<C>> | Typed;

type JoinCondition<L, R> = Condition | ((left: Refs<L>, right: Refs<R>) => Condition);

/** Names keep their types. An expression gets its name only when the query is analyzed. */
type Listed<C, Item> = [Item] extends [Name<C>]
  ? string extends keyof C
    ? UntypedColumns
    : Picked<C, Item>
  : UntypedColumns;

type OrNull<C> = { [Column in keyof C]: C[Column] | null };

let lastTag = 0;

/**
 * A query that has not run yet. Building one is cheap and synchronous; its actions are async.
 * `C` has the SQL type of each column, and `V` the options of its `Quern` that decide the form of values.
 */
export class DataFrame<C = UntypedColumns, V = DefaultValues> extends Query<Row<C, V>> implements Frame<C> {
  declare readonly columnTypes: C;

  /** `select((c) => ({ id: c.id, total: c.price.multiply(2) }))`, or `select('id', 'price')`. */
  select<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Selected<Items>, V>;
  select<Items extends (Name<C> | '*' | Typed)[]>(...items: Items): DataFrame<Listed<C, Items[number]>, V>;
  select(...items: unknown[]): unknown {
    return this.next({ kind: 'select', input: this.relation, items: itemTerms(items) });
  }

  selectExpr(...items: string[]): DataFrame<UntypedColumns, V> {
    return this.next({ kind: 'select', input: this.relation, items: items.map((item) => parseExpression(item)) });
  }

  /** Takes a column, a callback that gives one, or SQL text. */
  filter(condition: FromColumns<C, Condition> | string): DataFrame<C, V> {
    return this.next({ kind: 'filter', input: this.relation, condition: filterTerm(condition) });
  }

  where(condition: FromColumns<C, Condition> | string): DataFrame<C, V> {
    return this.filter(condition);
  }

  withColumn<N extends string, O extends Operand>(
    name: N,
    value: FromColumns<C, O>,
  ): DataFrame<Merged<C, { [_ in N]: ColumnTypeOf<O> }>, V> {
    return this.next({ kind: 'withColumns', input: this.relation, items: [[name, valueTerm(evaluated(value))]] });
  }

  withColumns<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Merged<C, Selected<Items>>, V> {
    return this.next({ kind: 'withColumns', input: this.relation, items: namedTerms(evaluated(items) as Items) });
  }

  withColumnRenamed<From extends Name<C>, To extends string>(from: From, to: To): DataFrame<Renamed<C, From, To>, V> {
    return this.next({ kind: 'rename', input: this.relation, changes: [[from, to]] });
  }

  drop<Names extends Name<C>>(...names: Names[]): DataFrame<Dropped<C, Names>, V> {
    return this.next({ kind: 'rename', input: this.relation, changes: names.map((name) => [name, null]) });
  }

  /** Joins on the columns that both sides have under these names, or on a condition over the two sides. */
  join<R, Keys extends Name<C> & Name<R>, How extends JoinName = 'inner'>(
    right: Frame<R>,
    on: OneOrMore<Keys>,
    how?: How,
  ): DataFrame<Joined<C, R, Keys, How>, V>;
  join<R, How extends JoinName = 'inner'>(
    right: Frame<R>,
    on: JoinCondition<C, R>,
    how?: How,
  ): DataFrame<Joined<C, R, never, How>, V>;
  join(right: Frame<unknown>, on: OneOrMore<string> | JoinCondition<C, unknown>, how?: JoinName): unknown {
    if (how !== undefined && !Object.hasOwn(JOIN_TYPES, how)) {
      throw invalidArgument({ detail: `A join is inner, left, right, full, semi or anti, not '${how}'` });
    }
    const join = {
      kind: 'join',
      type: JOIN_TYPES[how ?? 'inner'],
      left: this.relation,
      right: right.relation,
    } as const;
    if (typeof on === 'string' || Array.isArray(on)) return this.next({ ...join, using: [on].flat() as string[] });
    if (typeof on !== 'function') return this.next({ ...join, on: conditionTerm(on) });
    // Each side has a tag of its own, so the two are told apart even when they are the same DataFrame.
    const [leftTag, rightTag] = [++lastTag, ++lastTag];
    return this.next({
      ...join,
      left: { kind: 'tagged', input: join.left, tag: leftTag },
      right: { kind: 'tagged', input: join.right, tag: rightTag },
      on: conditionTerm(on(columnRefs(leftTag), columnRefs(rightTag))),
    });
  }

  crossJoin<R>(right: Frame<R>): DataFrame<Joined<C, R, never, 'inner'>, V> {
    return this.next({ kind: 'join', type: 'inner', left: this.relation, right: right.relation });
  }

  groupBy<Keys extends NamedOperands>(keys: FromColumns<C, Keys>): GroupedData<C, Selected<Keys>, V>;
  groupBy<Keys extends (Name<C> | Typed)[]>(...keys: Keys): GroupedData<C, Listed<C, Keys[number]>, V>;
  groupBy(...keys: unknown[]): unknown {
    return this.grouped(itemTerms(keys));
  }

  /** Groups by every prefix of `keys`. A key is NULL in the rows that total over it. */
  rollup<Keys extends Name<C>[]>(...keys: Keys): GroupedData<C, OrNull<Listed<C, Keys[number]>>, V> {
    return this.grouped(itemTerms(keys), rollup);
  }

  /** Groups by every subset of `keys`. */
  cube<Keys extends Name<C>[]>(...keys: Keys): GroupedData<C, OrNull<Listed<C, Keys[number]>>, V> {
    return this.grouped(itemTerms(keys), cube);
  }

  /** Aggregates all rows as one group. */
  agg<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Selected<Items>, V>;
  agg(...items: Typed[]): DataFrame<UntypedColumns, V>;
  agg(...items: unknown[]): unknown {
    return this.next({ kind: 'select', input: this.relation, items: itemTerms(items), groupBy: [] });
  }

  orderBy(...keys: FromColumns<C, OneOrMore<SortKey<C>>>[]): DataFrame<C, V> {
    return this.next({ kind: 'sort', input: this.relation, orders: orderTerms(keys) });
  }

  limit(count: number): DataFrame<C, V> {
    return this.next({ kind: 'limit', input: this.relation, count: jsLiteral(count) });
  }

  offset(count: number): DataFrame<C, V> {
    return this.next({ kind: 'limit', input: this.relation, offset: jsLiteral(count) });
  }

  distinct(): DataFrame<C, V> {
    return this.next({ kind: 'select', input: this.relation, items: [STAR], distinct: true });
  }

  /** The rows of both, duplicates included. As in Spark, columns are matched by position. */
  union<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next({ kind: 'set', operator: 'union', all: true, inputs: [this.relation, other.relation] });
  }

  /** Names the DataFrame, so that `col('name.column')` finds its columns. */
  alias(name: string): DataFrame<C, V> {
    return this.next({ kind: 'alias', input: this.relation, name });
  }

  /** Asks the next join to use a method: `'broadcast'`, `'shuffle_hash'` or `'merge'`. Other hints are ignored. */
  hint(name: JoinMethod | (string & {})): DataFrame<C, V> {
    const method = joinMethodOfHint(name);
    return method ? this.next({ kind: 'hint', input: this.relation, method }) : this;
  }

  /** Keeps the columns of a zod object, with its types. Each query checks it against the real schema. */
  as<Z extends ZodTable>(schema: Z): DataFrame<ColumnsOfZod<Z>, V> {
    return this.next({ kind: 'conform', input: this.relation, schema: toSchema(schema) });
  }

  /** Replaces each row by what `change` makes of it. */
  map<S extends SchemaLike>(schema: S, change: (row: Row<C, V>) => RowOf<S>): DataFrame<ColumnsOfSchema<S>, V> {
    return this.mapped(
      schema,
      eachRow('map', (row) => [change(row)]),
    );
  }

  flatMap<S extends SchemaLike>(
    schema: S,
    change: (row: Row<C, V>) => Iterable<RowOf<S>>,
  ): DataFrame<ColumnsOfSchema<S>, V> {
    return this.mapped(schema, eachRow('flatMap', change));
  }

  /** JavaScript runs on the calling thread, so all the rows are one partition. */
  mapPartitions<S extends SchemaLike>(
    schema: S,
    change: (rows: AsyncIterable<Row<C, V>>) => Rows<RowOf<S>>,
  ): DataFrame<ColumnsOfSchema<S>, V> {
    return this.mapped(schema, allRows(change));
  }

  private mapped<Next>(schema: SchemaLike, mapping: Mapping): DataFrame<Next, V> {
    return this.next(mapped(this.relation, mapping, schema, this.session.engine.settings));
  }

  private grouped<Keys>(keys: Term[], toSets?: (units: Term[][]) => GroupingSets): GroupedData<C, Keys, V> {
    const groupBy = toSets ? [toSets(keys.map((key) => [key]))] : keys;
    return new GroupedData((aggregates) =>
      this.next({ kind: 'select', input: this.relation, items: [...keys, ...aggregates], groupBy }),
    );
  }

  private next<Next>(relation: Relation): DataFrame<Next, V> {
    return new DataFrame(this.session, relation);
  }
}

/** The groups of a DataFrame with columns `C`. The result has the `Keys`, and then the aggregates. */
export class GroupedData<C, Keys, V> {
  constructor(private readonly aggregate: (aggregates: readonly Term[]) => unknown) {}

  agg<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Merged<Keys, Selected<Items>>, V>;
  agg(...items: Typed[]): DataFrame<UntypedColumns, V>;
  agg(...items: unknown[]): unknown {
    return this.aggregate(itemTerms(items));
  }

  count(): DataFrame<Merged<Keys, { count: 'safeint' }>, V> {
    return this.aggregate([{ kind: 'alias', name: 'count', term: callTerm('count', STAR) }]) as never;
  }
}
