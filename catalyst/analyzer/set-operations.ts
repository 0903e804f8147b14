import { getOrCreate } from '../../core/collections.ts';
import { type DataType, sqlTypeName } from '../../core/types.ts';
import { castTo, widestType } from '../expressions/coercion.ts';
import { type Attribute, type Expression, newColumn } from '../expressions/expression.ts';
import { allOf } from '../expressions/predicates.ts';
import { call } from '../functions/call.ts';
import { withColumns } from '../plans/build.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Join, Union } from '../plans/nodes.ts';
import { withRowNumber } from '../plans/windowing.ts';
import type { SetRelation } from '../syntax/relations.ts';
import type { Context } from './context.ts';
import { columnCountMismatch, incompatibleColumn } from './errors.ts';
import { distinctRows, forbidMaps } from './grouping/grouping.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, unqualified, visibleColumns } from './scope.ts';

interface Unified {
  readonly rows: Expression[][];
  readonly types: { readonly type: DataType; readonly nullable: boolean }[];
}

/** Casts the cells of each column to one type. */
export function unifyColumns(operator: string, rows: readonly (readonly Expression[])[]): Unified {
  const uneven = rows.find((row) => row.length !== rows[0].length);
  if (uneven) throw columnCountMismatch({ operator, first: rows[0].length, other: uneven.length });
  const types = rows[0].map((_, i) => {
    const found = rows.map((row) => row[i].type);
    const type = widestType(found);
    if (!type) throw incompatibleColumn({ operator, position: i + 1, types: [...new Set(found.map(sqlTypeName))] });
    return { type, nullable: rows.some((row) => row[i].nullable) };
  });
  return { types, rows: rows.map((row) => row.map((cell, i) => castTo(cell, types[i].type))) };
}

interface Input {
  readonly plan: LogicalPlan;
  readonly columns: readonly Attribute[];
}

export function resolveSet({ operator, all, inputs: relations }: SetRelation, context: Context): Resolved {
  const resolved = relations.map((input) => resolveRelation(input, context));
  const names = visibleColumns(resolved[0]).map(({ name }) => name);
  const { rows, types } = unifyColumns(
    operator.toUpperCase(),
    resolved.map((input) => visibleColumns(input).map(({ column }) => column)),
  );
  const inputs: Input[] = resolved.map(({ plan }, i) => withColumns(plan, rows[i]));
  if (!all || operator !== 'union') forbidMaps(inputs[0].columns);

  let combined: Input;
  if (operator === 'union') {
    // A column that every input repeats is one column, so its name is not ambiguous.
    const shared = new Map<string, Attribute>();
    const sources = (i: number): string => inputs.map((input) => input.columns[i].id).join();
    const selected = types.map((type, i) => getOrCreate(shared, sources(i), () => newColumn(names[i], type)));
    const columns = [...shared.values()];
    const positions = columns.map((column) => selected.indexOf(column));
    combined = {
      columns: selected,
      plan: new Union(
        { columns, inputs: inputs.map((input) => positions.map((i) => input.columns[i])) },
        ...inputs.map(({ plan }) => plan),
      ),
    };
  } else {
    const type = operator === 'intersect' ? 'semi' : 'anti';
    combined = inputs.reduce((left, right) => ({
      columns: left.columns,
      plan: all ? keepRows(type, numbered(left), numbered(right)) : keepRows(type, left, right),
    }));
  }
  const result = { plan: combined.plan, columns: combined.columns.map((column, i) => unqualified(column, names[i])) };
  return all ? result : distinctRows(result);
}

/** Numbering the copies of each row makes them distinct, so that the third copy matches only a third copy. */
function numbered(input: Input): Input {
  const { plan, number } = withRowNumber(input.plan, { partitionBy: [...new Set(input.columns)], orders: [] });
  return { plan, columns: [...input.columns, number] };
}

function keepRows(type: 'semi' | 'anti', left: Input, right: Input): LogicalPlan {
  const condition = allOf(left.columns.map((column, i) => call('<=>', column, right.columns[i])));
  return new Join({ type, condition }, left.plan, right.plan);
}
