/** A recursive table runs its first query once, and then its second on the rows of the level before, until none are left. */
import type { Batch } from '../../../core/columns/batch.ts';
import type { ScanContext, Table } from '../../../core/connector/table.ts';
import { defineError } from '../../../core/errors.ts';
import { foldName, quoteName } from '../../../core/names.ts';
import { type Schema, sameType, sqlTypeName } from '../../../core/types.ts';
import { castTo, widerType } from '../../expressions/coercion.ts';
import { withColumns } from '../../plans/build.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Aggregate, givesRightColumns, Join, keepsUnmatchedRight, type Result, Scan } from '../../plans/nodes.ts';
import type { CommonTable, Relation, SetRelation } from '../../syntax/relations.ts';
import { syntaxIn, usesOfTable } from '../../syntax/search.ts';
import type { Context } from '../context.ts';
import { columnCountMismatch } from '../errors.ts';
import { resolveRelation } from '../relations.ts';
import { type Resolved, unqualified, visibleColumns } from '../scope.ts';
import { DeferredTable, isVolatile, queryOf, readAs, schemaOf, someNode, volatileTables } from './stored.ts';

type Named = { name: string };

const notAUnion = defineError(
  'INVALID_RECURSIVE_CTE',
  (p: Named) =>
    `${quoteName(p.name)} uses itself, so it must be a query that does not, UNION ALL, and a query that does.`,
);

const distinctUnion = defineError(
  'UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE',
  (p: Named) => `The recursive table ${quoteName(p.name)} must use UNION ALL, not UNION.`,
);

const misplacedReference = defineError(
  'INVALID_RECURSIVE_REFERENCE.PLACE',
  (p: Named) =>
    `${quoteName(p.name)} cannot use itself in an aggregate, a window or a sort, on the optional side of an outer join, or on the right of a semi or anti join.`,
);

const changesType = defineError(
  'CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE',
  (p: Named & { first: string; later: string }) =>
    `${quoteName(p.name)} starts as ${p.first}, but the recursion makes it ${p.later}. Cast it in the first query.`,
);

const tooManyLevels = defineError(
  'RECURSION_LEVEL_LIMIT_EXCEEDED',
  (p: Named & { limit: number }) =>
    `${quoteName(p.name)} has not ended after ${p.limit} levels. If it does end, allow more with MAX RECURSION LEVEL.`,
);

const tooManyRows = defineError(
  'RECURSION_ROW_LIMIT_EXCEEDED',
  (p: Named & { limit: number }) =>
    `${quoteName(p.name)} has not ended after ${p.limit} rows. Give the query that reads it a LIMIT to allow more.`,
);

const MAX_LEVELS = 100;
const MAX_ROWS = 1_000_000;

/** The union of a definition, and a way to put one of its inputs under the WITH clauses around it. */
function unionIn(body: Relation): { union: SetRelation; enclose: (input: Relation) => Relation } | undefined {
  if (body.kind === 'set' && body.operator === 'union') return { union: body, enclose: (input) => input };
  if (body.kind !== 'with') return undefined;
  const inner = unionIn(body.input);
  return inner && { union: inner.union, enclose: (input) => ({ ...body, input: inner.enclose(input) }) };
}

/** Whether the step needs all rows of the table at once, when it only ever sees one level. */
function needsAllLevels(step: Relation, plan: LogicalPlan, previous: Table, name: string): boolean {
  const reads = (input: LogicalPlan): boolean =>
    someNode(input, (node) => node instanceof Scan && node.args.table === previous);
  const isMisplaced = (node: LogicalPlan): boolean => {
    if (!(node instanceof Join)) {
      const isWhole = node instanceof Aggregate ? node.args.aggregates.length > 0 : /^(Sort|Window)$/.test(node.kind);
      return isWhole && reads(node);
    }
    const { type } = node.args;
    return (
      (keepsUnmatchedRight(type) && reads(node.left)) || ((type === 'left' || type === 'full') && reads(node.right))
    );
  };
  // In a plan these look like DISTINCT, INTERSECT and EXCEPT, which are allowed.
  const isGroupedOrFiltering = syntaxIn(step).some((node) => {
    if (node.kind === 'join') return !givesRightColumns(node.type) && usesOfTable(node.right, name) > 0;
    return node.kind === 'select' && node.groupBy && usesOfTable(node.input, name) > 0;
  });
  return isGroupedOrFiltering || someNode(plan, isMisplaced);
}

/** The first query decides the types. */
function conformed(step: Resolved, schema: Schema): Resolved {
  const given = visibleColumns(step).map(({ column }) => column);
  if (given.length !== schema.length)
    throw columnCountMismatch({ operator: 'UNION', first: schema.length, other: given.length });
  const casts = schema.map(({ name, type }, i) => {
    const wider = widerType(type, given[i].type);
    if (wider && sameType(wider, type)) return castTo(given[i], type);
    throw changesType({ name, first: sqlTypeName(type), later: sqlTypeName(given[i].type) });
  });
  const { plan, columns } = withColumns(step.plan, casts);
  return { plan, columns: columns.map((column) => unqualified(column)) };
}

interface Recursion {
  readonly definition: CommonTable;
  readonly first: Result;
  /** The query for the level after one that has these rows. */
  readonly next: (rows: Table) => Result;
  readonly materialize: Context['materialize'];
}

/** Gives each level before it computes the next, so that a LIMIT can end a recursion that has no end of its own. */
async function* scanLevels(
  { definition, first, next, materialize }: Recursion,
  scan: ScanContext,
): AsyncGenerator<Batch> {
  const { name, maxLevels = MAX_LEVELS } = definition;
  let [query, total] = [first, 0];
  for (let level = 1; ; level++) {
    const rows = await materialize(query);
    const rowCount = rows.statistics?.rowCount ?? 0;
    if (rowCount === 0) return;
    if (level > maxLevels && maxLevels >= 0) throw tooManyLevels({ name, limit: maxLevels });
    total += rowCount;
    if (total > MAX_ROWS && scan.limit === undefined) throw tooManyRows({ name, limit: MAX_ROWS });
    for (const partition of (await rows.partitions?.(scan)) ?? [undefined]) yield* rows.scan({ ...scan, partition });
    query = next(rows);
  }
}

/** A definition of a WITH RECURSIVE, which need not use itself. */
export function resolveRecursive(definition: CommonTable, context: Context): Resolved {
  const { name, origin: at } = definition;
  const withSelf = (self: () => Resolved): Context => ({
    ...context,
    commonTables: new Map(context.commonTables).set(foldName(name), self),
  });
  const withoutSelf = withSelf(() => {
    throw notAUnion({ name }, { at });
  });
  const { union, enclose } = unionIn(definition.input) ?? {};
  if (!union || !enclose || usesOfTable(union, name) === 0) return resolveRelation(definition, withoutSelf);

  const starts = union.inputs.slice(0, -1);
  const start = enclose(starts.length === 1 ? starts[0] : { ...union, inputs: starts });
  const anchor = resolveRelation({ ...definition, input: start }, withoutSelf);
  const schema = schemaOf(anchor);
  let level: Table;
  const previous = new DeferredTable(`previous ${name}`, schema, async () => level);
  let isRecursive = false;
  const stepSyntax = enclose(union.inputs[starts.length]);
  const step = resolveRelation(
    stepSyntax,
    withSelf(() => {
      isRecursive = true;
      return readAs(previous, name);
    }),
  );
  if (!isRecursive) return resolveRelation(definition, withoutSelf);
  if (!union.all) throw distinctUnion({ name }, { at });
  if (needsAllLevels(stepSyntax, step.plan, previous, name)) throw misplacedReference({ name }, { at });

  const [first, later] = [queryOf(name, anchor), queryOf(name, conformed(step, schema))];
  const next = (rows: Table): Result => {
    level = rows;
    previous.statistics = { rowCount: rows.statistics?.rowCount ?? 0 };
    return later;
  };
  const recursion = { definition, first, next, materialize: context.materialize };
  const table: Table = { name: `recursive ${name}`, schema, scan: (scan) => scanLevels(recursion, scan) };
  if (isVolatile(first) || isVolatile(later)) volatileTables.add(table);
  return readAs(table, name);
}
