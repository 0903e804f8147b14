import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Insert, PartitionSpec } from '../../catalyst/syntax/statements.ts';
import { callTerm, literalTerm, nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { foldName, sameName } from '../../core/names.ts';
import { Bool } from '../../core/types.ts';
import { bind } from '../catalog.ts';
import type { ActionOptions } from '../engine.ts';
import type { Session } from '../query.ts';
import type { StoredTable } from '../tables/entries.ts';
import { notAPartitionColumn } from './errors.ts';
import { tableNamed } from './tables.ts';

/** The values that a PARTITION clause gives, by folded name. */
function fixedValues({ details }: StoredTable, partition: PartitionSpec): Map<string, Term> {
  const fixed = new Map<string, Term>();
  for (const { column: name, value } of partition) {
    const column = details.columns.find((each) => sameName(each.name, name));
    if (!column || !details.partitionedBy.some((each) => sameName(each, name))) throw notAPartitionColumn({ name });
    if (value) fixed.set(foldName(name), { kind: 'cast', term: value, type: column.type });
  }
  return fixed;
}

/** Whether a row is in a partition that the clause picks. */
export function inPartition(table: StoredTable, partition: PartitionSpec): Term {
  const tests = [...fixedValues(table, partition)].map(([name, value]) => callTerm('<=>', nameTerm(name), value));
  return tests.reduce<Term>((all, test) => callTerm('and', all, test), literalTerm(true, Bool));
}

export const rowsOutside = (table: StoredTable, partition: PartitionSpec): Relation => ({
  kind: 'filter',
  input: table.relation,
  condition: callTerm('not', inPartition(table, partition)),
});

export async function insert(statement: Insert, { catalog }: Session, options: ActionOptions): Promise<void> {
  const { name, overwrite, partition, columns: targets, query } = statement;
  const table = tableNamed(catalog, name, 'INSERT');
  const fixed = fixedValues(table, partition);
  const rows = bind(
    { kind: 'store', input: query, columns: table.details.columns, targets, fixed },
    catalog.snapshot(),
  );
  if (!overwrite || fixed.size === 0) return table.write(rows, overwrite ? 'replace' : 'append', options);
  const inputs = [rowsOutside(table, partition), rows];
  return table.write({ kind: 'set', operator: 'union', all: true, inputs }, 'replace', options);
}
