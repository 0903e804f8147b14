import { getOrCreate, uniqueBy } from '../../core/collections.ts';
import { unsupported } from '../../core/errors.ts';
import {
  type AggregateCall,
  type Attribute,
  columnsIn,
  type Definition,
  define,
  type Expression,
  expressionKey,
  mapChildren,
  replaceParts,
  type Subquery,
  usesAny,
} from '../expressions/expression.ts';
import { printExpression } from '../expressions/print.ts';
import { Projection } from '../plans/build.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Aggregate } from '../plans/nodes.ts';
import { missingAggregation, missingGroupBy } from './errors.ts';
import type { Resolved } from './scope.ts';

const byId = (column: Attribute): number => column.id;

export function distinctRows({ plan, columns }: Resolved): Resolved {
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

/** The aggregation of one SELECT. It collects aggregates as the expressions above it are rewritten to use its output. */
export class Grouping {
  private readonly below: Projection;
  private readonly keys = new Map<string, Attribute>();
  private readonly aggregates = new Map<string, Definition<AggregateCall>>();

  constructor(
    private readonly input: LogicalPlan,
    keys: readonly Expression[],
  ) {
    this.below = new Projection(input);
    for (const key of keys) getOrCreate(this.keys, expressionKey(key), () => this.below.columnFor(key));
  }

  /** `expression`, which is over the rows, as an expression over the groups. */
  overGroups(expression: Expression): Expression {
    return replaceParts(expression, (part) => {
      if (part.kind === 'literal') return part;
      const key = expressionKey(part);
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
      { keys: uniqueBy([...this.keys.values()], byId), aggregates: [...this.aggregates.values()] },
      this.below.plan,
    );
  }

  /** In SQL an aggregate of outer columns alone belongs to the outer query, so computing it here would be wrong. */
  private defineAggregate(aggregate: AggregateCall): Definition<AggregateCall> {
    const name = printExpression(aggregate);
    if (columnsIn([aggregate]).length > 0 && !usesAny(aggregate, this.input.outputIds))
      throw unsupported({ feature: `The aggregate ${name}, which uses only columns of an outer query,` });
    return define(name, aggregate);
  }

  private subqueryOverGroups(subquery: Subquery): Subquery {
    for (const column of subquery.plan.freeColumns) this.overGroups(column);
    return mapChildren(subquery, (arg) => this.overGroups(arg));
  }
}
