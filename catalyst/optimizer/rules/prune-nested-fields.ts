import { getOrCreate, uniqueBy } from '../../../core/collections.ts';
import type { StructType } from '../../../core/types.ts';
import {
  type Attribute,
  type Expression,
  isCall,
  type Literal,
  literal,
  replaceParts,
} from '../../expressions/expression.ts';
import { Scan } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** What `a.b.c` reads, if that is all that `expression` does. */
function accessOf(expression: Expression): { column: Attribute; path: string[] } | undefined {
  if (expression.kind === 'column') return { column: expression, path: [] };
  if (!isCall(expression, 'struct_field')) return undefined;
  const [struct, position] = expression.args;
  const outer = accessOf(struct);
  const { name } = (struct.type as StructType).fields[(position as Literal).value as number];
  return outer && { ...outer, path: [...outer.path, name] };
}

const readsStructs = (plan: unknown): plan is Scan =>
  plan instanceof Scan && plan.output.some(({ type }) => type.kind === 'struct');

/** If a struct is used only through its fields, no row shows what the others hold, so its source need not give them. */
export const pruneNestedFields = defineRule('PruneNestedFields', 'whole', (root) => {
  if (!root.some(readsStructs)) return root;
  const pathsById = new Map<number, string[][]>();
  const usedWhole = new Set<number>();
  const takeAccess = (part: Expression): Expression | undefined => {
    const access = part.kind === 'call' ? accessOf(part) : undefined;
    if (access) getOrCreate(pathsById, access.column.id, () => []).push(access.path);
    return access && literal(null, part.type);
  };
  // A column is used only above its scan, so on the way down all its uses come first.
  return root.transformDown((plan) => {
    for (const { id } of plan.mapExpressions((each) => replaceParts(each, takeAccess)).references) usedWhole.add(id);
    if (!readsStructs(plan)) return plan;
    const fields = plan.output.flatMap(({ id }, i) => {
      const paths = usedWhole.has(id) ? [] : uniqueBy(pathsById.get(id) ?? [], (path) => JSON.stringify(path));
      return paths.map((path) => ({ column: plan.args.positions[i], path }));
    });
    return fields.length > 0 ? plan.withArgs({ fields }) : plan;
  });
});
