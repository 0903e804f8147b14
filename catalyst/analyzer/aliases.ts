import { getOrCreate } from '../../core/collections.ts';
import { foldName } from '../../core/names.ts';
import { type Attribute, type Definition, define } from '../expressions/expression.ts';
import { projected } from '../plans/build.ts';
import type { Context } from './context.ts';
import type { Resolved } from './scope.ts';

/**
 * Two names for one value share a column. Grouping, PIVOT, UNPIVOT and a declared schema treat the columns that they
 * name unlike the others, so for them each further name gets a copy.
 */
export function withAliasesApart({ plan, columns }: Resolved, { paddedColumns }: Context): Resolved {
  const byIdAndName = new Map<number, Map<string, Attribute>>();
  const copies: Definition[] = [];
  const apart = columns.map((named) => {
    const byName = getOrCreate(byIdAndName, named.column.id, () => new Map<string, Attribute>());
    const column = getOrCreate(byName, foldName(named.name), () => {
      if (byName.size === 0) return named.column;
      const [copy, width] = [define(named.name, named.column), paddedColumns.get(named.column.id)];
      if (width !== undefined) paddedColumns.set(copy.column.id, width);
      copies.push(copy);
      return copy.column;
    });
    return { ...named, column };
  });
  return { plan: projected(plan, copies), columns: apart };
}
