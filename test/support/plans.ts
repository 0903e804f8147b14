/** Plans for tests of optimizer rules, written as SQL. Printing a plan numbers its columns afresh, so ids do not count. */
import { analyze } from '../../catalyst/analyzer/analyze.ts';
import type { Rule } from '../../catalyst/optimizer/rule.ts';
import { executeBatches } from '../../catalyst/optimizer/rule-executor.ts';
import { parseSchema, parseStatement } from '../../catalyst/parser/parse.ts';
import type { LogicalPlan } from '../../catalyst/plans/logical-plan.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Table } from '../../core/connector/table.ts';

export const CONTEXT = { timeZone: 'UTC', now: 0n };

function emptyTable(name: string, columns: string, extras: Partial<Table> = {}): [string, Relation] {
  const table: Table = { name, schema: parseSchema(columns), async *scan() {}, ...extras };
  return [name, { kind: 'source', open: () => table }];
}

const TABLES = new Map([
  emptyTable('a', 'k INT, x INT, s STRING, f DOUBLE'),
  emptyTable('b', 'j INT, y INT, t STRING, g DOUBLE'),
  emptyTable('remote', 'r INT, u STRING', { pushdown: () => 'exact', aggregate: () => ({ scan: () => [] }) }),
  emptyTable('nested', 'n INT, p STRUCT<name STRING, home STRUCT<city STRING, zip INT>>'),
]);

/** The analyzed plan of a query over `views` and the tables `a`, `b`, `remote` and `nested`. */
export function planOf(sql: string, views: ReadonlyMap<string, Relation> = new Map()): Promise<LogicalPlan> {
  const statement = parseStatement(sql);
  if (statement.kind !== 'query') throw new Error(`Not a query: ${sql}`);
  const relations = new Map([...TABLES, ...views]);
  const catalog = {
    find: (name: readonly string[]) => relations.get(name.join('.')),
    names: () => [...relations.keys()],
  };
  return analyze(statement.query, { ...CONTEXT, catalog });
}

const applying = (rules: readonly Rule[], plan: LogicalPlan): LogicalPlan =>
  executeBatches(plan, [{ name: 'Test', repeat: 'once', rules }], CONTEXT, { validate: true });

/** The plan without its root, which only lists the result's columns. */
export const printPlan = (plan: LogicalPlan): string[] => String(plan.children[0]).split('\n');

interface Preparation {
  /** Rules that run first, to bring the plan into the shape that the rule meets. */
  readonly given?: readonly Rule[];
}

/** `after` is a query whose plan is the expected one, or the lines of that plan where SQL cannot spell it. */
export async function assertRewrites(
  rule: Rule,
  { before, after, given = [] }: Preparation & { before: string; after: string | readonly string[] },
): Promise<void> {
  const input = applying(given, await planOf(before));
  const output = applying([rule], input);
  expect(output).not.toBe(input);
  expect(printPlan(output)).toEqual(
    typeof after === 'string' ? printPlan(applying(given, await planOf(after))) : after,
  );
}

export async function assertUnchanged(rule: Rule, sql: string, { given = [] }: Preparation = {}): Promise<void> {
  const input = applying(given, await planOf(sql));
  const output = applying([rule], input);
  expect(printPlan(output)).toEqual(printPlan(input));
  expect(output).toBe(input);
}
