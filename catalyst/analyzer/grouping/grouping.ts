import { getOrCreate, uniqueBy } from '../../../core/collections.ts';
import { defineError, type QuernError, unsupported } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import { containsType } from '../../../core/types.ts';
import { canonicalKey } from '../../expressions/canonical.ts';
import {
  type AggregateCall,
  type Attribute,
  type Definition,
  define,
  type Expression,
  replaceParts,
  type Subquery,
  transformUp,
} from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { groupable } from '../../functions/scalar/sort-maps.ts';
import { Projection } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate } from '../../plans/nodes.ts';
import { renameColumns } from '../../plans/rename.ts';
import { missingAggregation, missingGroupBy } from '../errors.ts';
import type { Resolved } from '../scope.ts';
import { belongsOutside } from '../terms/subqueries.ts';
import { groupingWithoutSets, isGroupingCall, SetExpansion } from './grouping-sets.ts';

const byId = (column: Attribute): number => column.id;

const mapInSet = defineError(
  'UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE',
  (p: { name: string }) => `${quoteName(p.name)} holds a map, which DISTINCT and set operations cannot compare.`,
);

const goneAfterGrouping = defineError(
  'UNRESOLVED_COLUMN.WITH_SUGGESTION',
  (p: { name: string; clause: string }) =>
    `${p.clause} sees the groups, which have no column ${quoteName(p.name)}. Add it to GROUP BY, or aggregate it.`,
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
    private readonly input: Resolved,
    keys: readonly Expression[],
    sets?: GroupKeys['sets'],
  ) {
    this.below = new Projection(input.plan);
    const columns = new Map<string, Attribute>();
    for (const key of keys) getOrCreate(columns, canonicalKey(key), () => this.below.columnFor(groupable(key)));
    this.expansion = sets && new SetExpansion(columns, sets);
    this.keys = this.expansion?.keys ?? columns;
  }

  /** `expression`, which is over the rows, as an expression over the groups. `clause` is where it stands, unless that is the select list. */
  overGroups(expression: Expression, clause?: string): Expression {
    if (!this.expansion) return this.replaceKeys(expression, clause);
    // Even a constant key is NULL in the sets that leave it out, and so may be whatever is computed from a key.
    const replaced = this.keys.get(canonicalKey(expression)) ?? this.replaceKeys(expression, clause);
    return transformUp(replaced, (part) =>
      part.kind === 'call' && part.args.some(({ nullable }) => nullable) ? { ...part, nullable: true } : part,
    );
  }

  private replaceKeys(expression: Expression, clause: string | undefined): Expression {
    return replaceParts(expression, (part) => {
      if (part.kind === 'literal') return part;
      const key = canonicalKey(part);
      if (part.kind === 'aggregate' && isGroupingCall(part)) {
        if (!this.expansion) throw groupingWithoutSets({});
        return this.expansion.indicator(part);
      }
      if (part.kind === 'aggregate') return getOrCreate(this.aggregates, key, () => this.defineAggregate(part)).column;
      if (this.keys.has(key)) return this.keys.get(key);
      if (part.kind === 'subquery') return this.subqueryOverGroups(part, clause);
      if (part.kind !== 'column' || !this.input.plan.outputIds.has(part.id)) return undefined;
      throw this.notGrouped(part, clause);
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

  private notGrouped({ id, name: given }: Attribute, clause: string | undefined): QuernError {
    const name = this.input.columns.find(({ column }) => column.id === id)?.name ?? given;
    if (clause) return goneAfterGrouping({ name, clause });
    return (this.keys.size > 0 || this.expansion ? missingAggregation : missingGroupBy)({ name });
  }

  private defineAggregate(aggregate: AggregateCall): Definition<AggregateCall> {
    const name = printExpression(aggregate);
    if (belongsOutside(aggregate, this.input.plan)) throw outerAggregate({ aggregate: name });
    return define(name, aggregate);
  }

  private subqueryOverGroups({ standIns = [], ...subquery }: Subquery, clause: string | undefined): Subquery {
    const args = subquery.args.map((arg) => this.replaceKeys(arg, clause));
    const aggregates = args.splice(args.length - standIns.length);
    const outer = new Map(subquery.plan.freeColumns.map((column) => [column.id, this.replaceKeys(column, clause)]));
    for (const [i, { id, name }] of standIns.entries()) {
      if (aggregates[i].kind !== 'column')
        throw unsupported({ feature: `A subquery in HAVING that uses the computed item ${quoteName(name)}` });
      outer.set(id, aggregates[i]);
    }
    const plan = renameColumns(subquery.plan, (column) => (outer.get(column.id) as Attribute | undefined) ?? column);
    return { ...subquery, plan, args };
  }
}
