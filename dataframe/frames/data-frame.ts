import { parseExpression } from '../../catalyst/parser/parse.ts';
import { type JoinMethod, joinMethodOfHint } from '../../catalyst/plans/hints.ts';
import { cube, type GroupingSets, rollup } from '../../catalyst/syntax/grouping-sets.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, nameTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import { allRows, eachRow, type Mapping, mapped, type Rows } from '../javascript/mapping.ts';
import type { ColumnsOfSchema, RowOf } from '../javascript/types.ts';
import { positiveInteger } from '../options.ts';
import type { Session } from '../query.ts';
import { unpivoted, withColumns } from '../steps/columns.ts';
import { withoutDuplicates } from '../steps/rows.ts';
import { randomParts, type SampleOptions, sampled } from '../steps/sampling.ts';
import { DESCRIBED, type Statistic, summarized } from '../steps/summary.ts';
import type {
  ColumnTypeOf,
  Condition,
  Dropped,
  Each,
  Expressions,
  FromColumns,
  Listed,
  Merged,
  Name,
  NamedOperands,
  NameOf,
  OneOrMore,
  OrNull,
  Renamed,
  RenamedAll,
  Selected,
  Summary,
  Unpivoted,
} from '../types/frames.ts';
import type { Operand, Typed } from '../types/operands.ts';
import type { ElementOf } from '../types/parts.ts';
import type { DefaultValues, Row, UntypedColumns } from '../types/sql-types.ts';
import { type ColumnsOfZod, type SchemaLike, toSchema, type ZodTable } from '../types/zod-schema.ts';
import { type SortOrder, valueTerm } from './column.ts';
import { CombinableFrame } from './combinable-frame.ts';
import { GroupedData } from './grouped-data.ts';
import { aggregateTerms, evaluated, filterTerm, itemTerms, namedTerms, namesIn, orderTerms } from './items.ts';
import { DataFrameNaFunctions } from './na-functions.ts';
import { DataFrameStatFunctions } from './stat-functions.ts';

/** Makes the DataFrame for a relation. Its types are whatever the calling method declares. */
export type NextFrame = <C, V>(relation: Relation) => DataFrame<C, V>;

const framesOf =
  (session: Session): NextFrame =>
  (relation) =>
    new DataFrame(session, relation);

type SortKeys<C> = FromColumns<C, OneOrMore<Name<C> | SortOrder<Name<C>> | Typed>>[];

/**
 * A query that has not run yet. Building one is cheap and synchronous; its actions are async.
 * `C` has the SQL type of each column, and `V` the options of its `Quern` that decide the form of values.
 */
export class DataFrame<C = UntypedColumns, V = DefaultValues> extends CombinableFrame<C, V> {
  /** Drops, fills and replaces missing values. */
  get na(): DataFrameNaFunctions<C, V> {
    return new DataFrameNaFunctions(this.relation, framesOf(this.session));
  }

  get stat(): DataFrameStatFunctions<C, V> {
    return new DataFrameStatFunctions(this.session, this.relation, framesOf(this.session));
  }

  /** `select((c) => ({ id: c.id, total: c.price.multiply(2) }))`, or `select('id', 'price')`. */
  select<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Selected<Items>, V>;
  select<Items extends OneOrMore<Name<C> | '*' | Expressions<C>>[]>(
    ...items: Items
  ): DataFrame<Listed<C, Each<Items[number]>>, V>;
  select(...items: unknown[]): unknown {
    return this.next({ kind: 'select', input: this.relation, items: itemTerms(items) });
  }

  selectExpr(...items: OneOrMore<string>[]): DataFrame<UntypedColumns, V> {
    return this.next({
      kind: 'select',
      input: this.relation,
      items: items.flat().map((item) => parseExpression(item)),
    });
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
    return this.next(withColumns(this.relation, [[namesIn(name)[0], valueTerm(evaluated(value))]]));
  }

  withColumns<Items extends NamedOperands>(items: FromColumns<C, Items>): DataFrame<Merged<C, Selected<Items>>, V> {
    return this.next(withColumns(this.relation, namedTerms(evaluated(items))));
  }

  withColumnRenamed<From extends Name<C>, To extends string>(from: From, to: To): DataFrame<Renamed<C, From, To>, V> {
    return this.next({ kind: 'rename', input: this.relation, changes: [namesIn(from, to) as [string, string]] });
  }

  withColumnsRenamed<const Changes extends { readonly [N in Name<C>]?: string }>(
    changes: Changes & Record<Exclude<keyof Changes, keyof C>, never>,
  ): DataFrame<RenamedAll<C, Changes>, V> {
    return this.next({ kind: 'rename', input: this.relation, changes: Object.entries(changes) });
  }

  /** Names all the columns anew, by position. */
  toDF<Names extends string>(...names: Names[]): DataFrame<{ [N in Names]: 'untyped' | null }, V> {
    return this.next({ kind: 'alias', input: this.relation, columns: namesIn(...names) });
  }

  drop<Names extends Name<C>>(...names: OneOrMore<Names>[]): DataFrame<Dropped<C, Names>, V> {
    return this.next({ kind: 'rename', input: this.relation, changes: namesIn(...names).map((name) => [name, null]) });
  }

  /** Gives a row for each element of an array, in the array's place. */
  explode<N extends NameOf<C, { readonly array: unknown }>>(
    name: N,
  ): DataFrame<Merged<C, { [_ in N]: ElementOf<NonNullable<C[N]>> }>, V> {
    return this.next(withColumns(this.relation, [[name, callTerm('explode', nameTerm(name))]]));
  }

  /** Gives a row for each of the columns `values`, with its name and its value. `null` means all but the `ids`. */
  unpivot<
    Ids extends Name<C>,
    Label extends string,
    Value extends string,
    Values extends Name<C> = Exclude<Name<C>, Ids>,
  >(
    ids: OneOrMore<Ids>,
    values: OneOrMore<Values> | null,
    labelName: Label,
    valueName: Value,
  ): DataFrame<Unpivoted<C, Ids, Values, Label, Value>, V> {
    return this.next(unpivoted(this.relation, ids, values, labelName, valueName));
  }

  groupBy<Keys extends NamedOperands>(keys: FromColumns<C, Keys>): GroupedData<C, Selected<Keys>, V>;
  groupBy<Keys extends OneOrMore<Name<C> | Expressions<C>>[]>(
    ...keys: Keys
  ): GroupedData<C, Listed<C, Each<Keys[number]>>, V>;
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
  agg(...items: Expressions<C>[]): DataFrame<UntypedColumns, V>;
  agg(...items: unknown[]): unknown {
    return this.next({ kind: 'select', input: this.relation, items: aggregateTerms(items), groupBy: [] });
  }

  orderBy(...keys: SortKeys<C>): DataFrame<C, V> {
    return this.next({ kind: 'sort', input: this.relation, orders: orderTerms(keys) });
  }

  sort(...keys: SortKeys<C>): DataFrame<C, V> {
    return this.orderBy(...keys);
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

  /** Keeps any one row for each value of these columns, or by default of all. */
  dropDuplicates(...names: OneOrMore<Name<C>>[]): DataFrame<C, V> {
    const keys = namesIn(...names);
    return keys.length === 0 ? this.distinct() : this.next(withoutDuplicates(this.relation, keys));
  }

  /** Keeps each row with the chance `fraction`. */
  sample(fraction: number, seedOrOptions?: number | SampleOptions): DataFrame<C, V> {
    const options = typeof seedOrOptions === 'number' ? { seed: seedOrOptions } : seedOrOptions;
    return this.next(sampled(this.relation, fraction, options));
  }

  /** Puts each row into exactly one of the results, whose sizes follow `weights`. */
  randomSplit<const Weights extends readonly number[]>(
    weights: Weights,
    seed?: number,
  ): { -readonly [I in keyof Weights]: DataFrame<C, V> } {
    return randomParts(this.relation, weights, seed).map((part) => this.next(part)) as never;
  }

  /** Shuffles the rows into `count` partitions, or so that equal keys share one. A write makes a file of each. */
  repartition(countOrKey: number | Name<C> | Expressions<C>, ...others: (Name<C> | Expressions<C>)[]): DataFrame<C, V> {
    const count = typeof countOrKey === 'number' ? positiveInteger('count', countOrKey) : undefined;
    const keys = itemTerms(count ? others : [countOrKey, ...others]);
    return this.next({ kind: 'repartition', input: this.relation, method: 'shuffle', count, keys });
  }

  /** Joins neighbouring partitions until there are at most `count`. The rows keep their order. */
  coalesce(count: number): DataFrame<C, V> {
    positiveInteger('count', count);
    return this.next({ kind: 'repartition', input: this.relation, method: 'coalesce', count, keys: [] });
  }

  /** The count, mean, standard deviation, minimum and maximum of these columns, or of all that hold numbers or text. */
  describe<Names extends Name<C> = Name<C>>(...names: Names[]): DataFrame<Summary<C, Names>, V> {
    return this.next(summarized(this.relation, DESCRIBED, names));
  }

  /** Like `describe`, with the quartiles too, or with the statistics that are named. */
  summary(...statistics: Statistic[]): DataFrame<Summary<C, Name<C>>, V> {
    return this.next(summarized(this.relation, statistics, []));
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

  /** Applies a function of yours without breaking the chain of calls. */
  transform<Args extends unknown[], Result>(step: (frame: this, ...args: Args) => Result, ...args: Args): Result {
    return step(this, ...args);
  }

  /** Keeps the columns of a zod object, with its types. Each query checks it against the real schema. */
  as<Z extends ZodTable>(schema: Z): DataFrame<ColumnsOfZod<Z>, V>;
  /** The same as `alias`. */
  as(name: string): DataFrame<C, V>;
  as(schema: ZodTable | string): unknown {
    if (typeof schema === 'string') return this.alias(schema);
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
    change: (rows: AsyncIterable<Row<C, V>>) => Rows<RowOf<S>> | Promise<Rows<RowOf<S>>>,
  ): DataFrame<ColumnsOfSchema<S>, V> {
    return this.mapped(schema, allRows(change));
  }

  private mapped<Next>(schema: SchemaLike, mapping: Mapping): DataFrame<Next, V> {
    return this.next(mapped(this.relation, mapping, schema, this.session.engine.settings));
  }

  private grouped<Keys>(keys: Term[], toSets?: (units: Term[][]) => GroupingSets): GroupedData<C, Keys, V> {
    const grouping = { input: this.relation, keys, sets: toSets?.(keys.map((key) => [key])) };
    return new GroupedData(this.session, grouping, framesOf(this.session));
  }

  protected next<Next>(relation: Relation): DataFrame<Next, V> {
    return new DataFrame(this.session, relation);
  }
}
