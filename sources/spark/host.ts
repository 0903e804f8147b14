/** The plans that Spark can run, as tables of the connector contract. */
import { randomUUID } from 'node:crypto';
import {
  Fidelity,
  type HostedTable,
  type LogicalPlan,
  type PlanHost,
  Scan,
  SparkSqlWriter,
  type SqlTable,
  sparkType,
} from '../../catalyst/index.ts';
import {
  type Batch,
  containsType,
  type Field,
  getOrCreate,
  type ScanContext,
  type Table,
} from '../../core/connector/index.ts';
import { dataSourceOf } from './files.ts';
import type { Relation } from './messages.ts';
import type { SparkSession } from './server.ts';

/** A table of Spark's catalog. */
export interface CatalogTable extends HostedTable {
  readonly session: SparkSession;
  readonly remote: SqlTable;
}

/** Round figures, in nanoseconds, for a row that Spark encodes and sends. */
export const TRANSFER_COST = { row: 200, byte: 10 };

/** A larger table of the driver's stays there, and what uses it runs there too. */
const MAX_SENT_ROWS = 100_000;

/** Where Spark gets the rows of a table from. The driver's are sent with the statement. */
type Input = { readonly remote: SqlTable } | { readonly files: Relation } | { readonly sent: Set<number> };

/** Our Arrow reader and writer lack only the calendar interval. */
const travels = ({ type }: Field): boolean => !containsType(type, ({ kind }) => kind === 'interval');

const scansIn = (plan: LogicalPlan): Scan[] => (plan instanceof Scan ? [plan] : plan.children.flatMap(scansIn));

/** Rows that a source has filtered, or gives only once or at a price, are left to the planner's own scan. */
function canBeSent({ args: { table, filters, columns } }: Scan): boolean {
  const { statistics, requires, readsOnce, transferCost } = table;
  const isSmall = statistics !== undefined && statistics.rowCount <= MAX_SENT_ROWS;
  const isFiltered = filters.some((filter) => table.pushdown?.(filter) === 'exact');
  return isSmall && !isFiltered && !requires?.length && !readsOnce && !transferCost && columns.every(travels);
}

/** How a statement names an input that goes with it as `reference`. */
const remoteOf = ({ schema }: Table, input: Input, reference: string): SqlTable =>
  'remote' in input
    ? input.remote
    : {
        reference,
        columns: schema.map((field, i) => ({
          ...field,
          fidelity: Fidelity.sorts,
          // Arrow does not say which units an interval has.
          ...('sent' in input && {
            name: `c${i}`,
            convert: (stored: string) => `CAST(${stored} AS ${sparkType(field.type)})`,
          }),
        })),
      };

export async function* read(session: SparkSession, relation: Relation, signal: AbortSignal): AsyncGenerator<Batch> {
  const { batchesIn } = await import('./arrow.ts');
  for await (const stream of session.execute(relation, signal)) yield* batchesIn(stream);
}

/** It takes plans that read at least one table of its catalog, or files for which `isShared` holds. */
export function sparkHost(session: SparkSession, isShared: (path: string) => boolean): PlanHost {
  const found = new WeakMap<Table, Input | false>();

  function ownInput(table: Table): Input | false {
    if ((table as Partial<CatalogTable>).session === session) return { remote: (table as CatalogTable).remote };
    const dataSource = dataSourceOf(table, isShared);
    return dataSource !== undefined && { files: { read: { dataSource } } };
  }

  function inputsOf(plan: LogicalPlan): Map<Table, Input> | undefined {
    const inputs = new Map<Table, Input>();
    for (const scan of scansIn(plan)) {
      const { table, positions } = scan.args;
      const own = getOrCreate(found, table, () => ownInput(table));
      const input = getOrCreate(inputs, table, () => own || { sent: new Set<number>() });
      if (!('sent' in input)) continue;
      if (!canBeSent(scan)) return undefined;
      for (const position of positions) input.sent.add(position);
    }
    return [...inputs.values()].some((input) => !('sent' in input)) ? inputs : undefined;
  }

  return {
    tableFor(plan) {
      const inputs = plan.output.every(travels) ? inputsOf(plan) : undefined;
      return inputs && planTable(session, plan, inputs);
    },
  };
}

function planTable(session: SparkSession, plan: LogicalPlan, inputs: ReadonlyMap<Table, Input>): Table | undefined {
  const tables = [...inputs.keys()];
  const nameOf = (table: Table, prefix: string): string => `${prefix}${tables.indexOf(table) + 1}`;

  function statementFor(columns: readonly number[], prefix = 'input'): string | undefined {
    const writer = new SparkSqlWriter((table) => remoteOf(table, inputs.get(table) as Input, nameOf(table, prefix)));
    const selection = writer.plan(plan);
    const ids = columns.map((i) => plan.output[i].id);
    return selection && writer.statement(selection, ids).text;
  }

  async function relationFor(context: ScanContext): Promise<Relation> {
    const { streamOf } = await import('./arrow.ts');
    // Spark makes the inputs views of the session, which other queries share.
    const prefix = `input_${randomUUID().replaceAll('-', '')}_`;
    const references: Relation[] = [];
    for (const [table, given] of inputs) {
      if ('remote' in given) continue;
      const input =
        'files' in given ? given.files : { localRelation: { data: await streamOf(table, [...given.sent], context) } };
      references.push({ subqueryAlias: { input, alias: nameOf(table, prefix) } });
    }
    const root = { sql: { query: statementFor(context.columns, prefix) as string } };
    return references.length > 0 ? { withRelations: { root, references } } : root;
  }

  if (statementFor([]) === undefined) return undefined;
  const legend = [...inputs].flatMap(([table, input]) =>
    'remote' in input
      ? []
      : `${nameOf(table, 'input')} ${'sent' in input ? 'is sent from' : 'reads'} ${table.name ?? 'a table'}`,
  );
  return {
    name: session.server.label,
    schema: plan.output,
    transferCost: TRANSFER_COST,
    statement: ({ columns }) => [statementFor(columns), ...legend].join('; '),
    async *scan(context) {
      yield* read(session, await relationFor(context), context.signal);
    },
  };
}
