import type { Catalog, Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Insert, Name, PartitionSpec } from '../../catalyst/syntax/statements.ts';
import { callTerm, literalTerm, nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import type { Table } from '../../core/connector/table.ts';
import { foldName, sameName } from '../../core/names.ts';
import { Bool, Int } from '../../core/types.ts';
import type { Session } from '../query.ts';
import { bind } from '../tables/catalog.ts';
import type { WriteOptions } from '../tables/keeper.ts';
import type { StoredTable } from '../tables/stored-table.ts';
import { notAPartitionColumn } from './errors.ts';
import { tableNamed } from './tables.ts';

/** `value` as the column would hold it. Text that is too long stays so, to match no row and to be refused by a write. */
function asStored(value: Term, { type, width }: StoredColumn): Term {
  const cast: Term = { kind: 'cast', term: value, type };
  if (!width) return cast;
  const length = literalTerm(width.length, Int);
  const fits = callTerm('<=', callTerm('length', callTerm('rtrim', cast)), length);
  return callTerm('if', fits, callTerm(width.kind === 'char' ? 'rpad' : 'left', cast, length), cast);
}

/** The values that a PARTITION clause gives, by folded name. */
function fixedValues({ details }: StoredTable, partition: PartitionSpec): Map<string, Term> {
  const fixed = new Map<string, Term>();
  for (const { column: name, value } of partition) {
    const column = details.columns.find((each) => sameName(each.name, name));
    if (!column || !details.partitionedBy.some((each) => sameName(each, name))) throw notAPartitionColumn({ name });
    if (value) fixed.set(foldName(name), asStored(value, column));
  }
  return fixed;
}

function inPartition(table: StoredTable, partition: PartitionSpec): Term {
  const tests = [...fixedValues(table, partition)].map(([name, value]) => callTerm('<=>', nameTerm(name), value));
  return tests.reduce<Term>((all, test) => callTerm('and', all, test), literalTerm(true, Bool));
}

export const rowsWithin = (table: StoredTable, partition: PartitionSpec): Relation => ({
  kind: 'filter',
  input: table.relation,
  condition: inPartition(table, partition),
});

export const removePartition = (table: StoredTable, partition: PartitionSpec, options: WriteOptions): Promise<void> =>
  table.replaceWhere(inPartition(table, partition), undefined, options);

function storedRows(table: StoredTable, { partition, columns: targets, query }: Insert, names: Catalog): Relation {
  const fixed = fixedValues(table, partition);
  return bind({ kind: 'store', input: query, columns: table.details.columns, targets, fixed }, names);
}

async function write(
  table: StoredTable,
  { overwrite, partition }: Insert,
  rows: Relation,
  options: WriteOptions,
): Promise<void> {
  if (overwrite && partition.some(({ value }) => value))
    await table.replaceWhere(inPartition(table, partition), rows, options);
  else await table.write(rows, overwrite ? 'replace' : 'append', options);
}

export async function insert(
  inserts: readonly Insert[],
  { engine, catalog }: Session,
  options: WriteOptions,
): Promise<void> {
  const names = catalog.snapshot();
  const tables = inserts.map(({ name }) => tableNamed(names, name, 'INSERT'));
  if (inserts.length === 1) {
    await tables[0].inTurn((table) => write(table, inserts[0], storedRows(table, inserts[0], names), options));
    return;
  }

  // All rows are computed first, so that no INSERT sees another's, and one that fails changes no table.
  const computed: Table[] = [];
  for (const [i, each] of inserts.entries())
    computed.push(await engine.materialize('inserted', storedRows(tables[i], each, names), options));
  for (const [i, rows] of computed.entries()) {
    const input: Relation = { kind: 'source', open: () => rows };
    await tables[i].inTurn((table) =>
      write(table, inserts[i], { kind: 'store', input, columns: table.details.columns, targets: 'byName' }, options),
    );
  }
}

export async function truncate(
  name: Name,
  partition: PartitionSpec,
  { catalog }: Session,
  options: WriteOptions,
): Promise<void> {
  await tableNamed(catalog, name, 'TRUNCATE TABLE').inTurn((table) => removePartition(table, partition, options));
}
