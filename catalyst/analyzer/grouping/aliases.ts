import { getOrCreate } from '../../../core/collections.ts';
import { foldName } from '../../../core/names.ts';
import { type Attribute, type Definition, define } from '../../expressions/expression.ts';
import { projected } from '../../plans/build.ts';
import type { Resolved } from '../scope.ts';

/**
 * Two names for one value share a column. Grouping sets, PIVOT and UNPIVOT treat the columns that they name unlike the
 * others, so for them each further name gets a copy.
 */
export function withAliasesApart({ plan, columns }: Resolved): Resolved {
  const byIdAndName = new Map<number, Map<string, Attribute>>();
  const copies: Definition[] = [];
  const apart = columns.map((named) => {
    const byName = getOrCreate(byIdAndName, named.column.id, () => new Map<string, Attribute>());
    const column = getOrCreate(byName, foldName(named.name), () => {
      if (byName.size === 0) return named.column;
      copies.push(define(named.name, named.column));
      return copies[copies.length - 1].column;
    });
    return { ...named, column };
  });
  return { plan: projected(plan, copies), columns: apart };
}
