import { getOrCreate, uniqueBy } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { containsType } from '../../core/types.ts';
import {
  type AggregateCall,
  type Attribute,
  type Definition,
  define,
  type Expression,
  expressionKey,
  replaceParts,
  type Subquery,
  transformUp,
} from '../expressions/expression.ts';
import { printExpression } from '../expressions/print.ts';
import { Projection } from '../plans/build.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Aggregate } from '../plans/nodes.ts';
import { renameColumns } from '../plans/rename.ts';
import { missingAggregation, missingGroupBy } from './errors.ts';
import { groupingWithoutSets, isGroupingCall, SetExpansion } from './grouping-sets.ts';
import type { Resolved } from './scope.ts';
import { belongsOutside } from './subqueries.ts';

const byId = (column: Attribute): number => column.id;

const mapInSet = defineError(
  'UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE',
  (p: { name: string }) => `${quoteName(p.name)} holds a map, which DISTINCT and set operations cannot compare.`,
);

const outerAggregate = defineError(
  'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE',
  (p: { aggregate: string }) =>
    `${p.aggregate} uses only columns of an outer query. A subquery can have such an aggregate only in WHERE or HAVING.`,
);

export function forbidMaps(columns: readonly Attribute[]): void {
  const map = columns.find(({ type }) => containsType(type, ({ kind }) => kind === 'map'));
  if (map) throw mapInSet({ name: map.name });
}

export function distinctRows({ plan, columns }: Resolved): Resolved {
  forbidMaps(columns.map(({ column }) => column));
  return {
    plan: new Aggregate(
      {
        keys: uniqueBy(
          columns.map(({ column }) => column),
          byId,
        ),
        aggregates: [],
      },
      plan,
    ),
    columns,
  };
}

export interface GroupKeys {
  readonly keys: readonly Expression[];
  /** The subsets of `keys` to group by, if there are grouping sets. */
  readonly sets?: readonly (readonly Expression[])[] | undefined;
}

/** The aggregation of one SELECT. It collects aggregates as the expressions above it are rewritten to use its output. */
export class Grouping {
  private readonly below: Projection;
  private readonly keys: ReadonlyMap<string, Attribute>;
  private readonly expansion: SetExpansion | undefined;
  private readonly aggregates = new Map<string, Definition<AggregateCall>>();

  constructor(
    private readonly input: LogicalPlan,
    keys: readonly Expression[],
    sets?: GroupKeys['sets'],
  ) {
    this.below = new Projection(input);
    const columns = new Map<string, Attribute>();
    for (const key of keys) getOrCreate(columns, expressionKey(key), () => this.below.columnFor(key));
    this.expansion = sets && new SetExpansion(columns, sets);
    this.keys = this.expansion?.keys ?? columns;
  }

  /** `expression`, which is over the rows, as an expression over the groups. */
  overGroups(expression: Expression): Expression {
    if (!this.expansion) return this.replaceKeys(expression);
    // Even a constant key is NULL in the sets that leave it out, and so may be whatever is computed from a key.
    const replaced = this.keys.get(expressionKey(expression)) ?? this.replaceKeys(expression);
    return transformUp(replaced, (part) =>
      part.kind === 'call' && part.args.some(({ nullable }) => nullable) ? { ...part, nullable: true } : part,
    );
  }

  private replaceKeys(expression: Expression): Expression {
    return replaceParts(expression, (part) => {
      if (part.kind === 'literal') return part;
      const key = expressionKey(part);
      if (part.kind === 'aggregate' && isGroupingCall(part)) {
        if (!this.expansion) throw groupingWithoutSets({});
        return this.expansion.indicator(part);
      }
      if (part.kind === 'aggregate') return getOrCreate(this.aggregates, key, () => this.defineAggregate(part)).column;
      if (this.keys.has(key)) return this.keys.get(key);
      if (part.kind === 'subquery') return this.subqueryOverGroups(part);
      if (part.kind !== 'column' || !this.input.outputIds.has(part.id)) return undefined;
      throw (this.keys.size > 0 ? missingAggregation : missingGroupBy)({ name: part.name });
    });
  }

  /** Ask for it once every expression has been through `overGroups`. */
  get plan(): LogicalPlan {
    return new Aggregate(
      {
        keys: uniqueBy(this.expansion?.columns ?? [...this.keys.values()], byId),
        aggregates: [...this.aggregates.values()],
      },
      this.expansion?.expand(this.below.plan) ?? this.below.plan,
    );
  }

  private defineAggregate(aggregate: AggregateCall): Definition<AggregateCall> {
    const name = printExpression(aggregate);
    if (belongsOutside(aggregate, this.input)) throw outerAggregate({ aggregate: name });
    return define(name, aggregate);
  }

  private subqueryOverGroups({ standIns = [], ...subquery }: Subquery): Subquery {
    const args = subquery.args.map((arg) => this.replaceKeys(arg));
    const aggregates = args.splice(args.length - standIns.length);
    const outer = new Map(subquery.plan.freeColumns.map((column) => [column.id, this.replaceKeys(column)]));
    for (const [i, { id }] of standIns.entries()) outer.set(id, aggregates[i]);
    const plan = renameColumns(subquery.plan, (column) => (outer.get(column.id) as Attribute | undefined) ?? column);
    return { ...subquery, plan, args };
  }
}
