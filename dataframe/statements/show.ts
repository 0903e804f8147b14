import { publicFunctionNames } from '../../catalyst/functions/registry.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Show } from '../../catalyst/syntax/statements.ts';
import { callTerm, literalTerm, nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { tableFunctions } from '../../catalyst/table-functions/registry.ts';
import { defineError } from '../../core/errors.ts';
import { CATALOG_NAME, foldName } from '../../core/names.ts';
import { Bool, Long, Text } from '../../core/types.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { GLOBAL_DATABASE, isTemporary, type SessionCatalog } from '../tables/catalog.ts';
import { resultOf } from './results.ts';
import { columnsOf, tableNamed } from './tables.ts';
import { rowsWithin } from './writes.ts';

const notPartitioned = defineError(
  'INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY',
  () => 'The table has no partition columns.',
);

function matchesGlob(name: string, glob: string): boolean {
  const [first, ...others] = glob.split('*');
  const last = others.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const piece of others) {
    const found = name.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return name.startsWith(first) && name.slice(from).endsWith(last);
}

const matches = (name: string, pattern = '*'): boolean =>
  foldName(pattern)
    .split('|')
    .some((glob) => matchesGlob(foldName(name), glob.trim()));

const nameList = (column: string, names: Iterable<string>, pattern?: string): Relation =>
  resultOf(
    [column],
    [...names]
      .filter((name) => matches(name, pattern))
      .sort()
      .map((name) => [name]),
  );

const builtInNames = (): string[] => [...publicFunctionNames(), ...tableFunctions().keys()];

function showEntries({ what, name, pattern }: Show, catalog: SessionCatalog): Relation {
  const database = catalog.databaseName(name) === GLOBAL_DATABASE ? GLOBAL_DATABASE : catalog.existingDatabase(name);
  const rows = catalog.entries
    .filter(({ kind, path }) => (what === 'tables' || kind === 'view') && (path.length === 1 || path[0] === database))
    .map((entry) => [entry.path.at(-2) ?? '', entry.path[entry.path.length - 1], isTemporary(entry)] as const)
    .filter(([, table]) => matches(table, pattern))
    .sort((a, b) => Number(a[0] === '') - Number(b[0] === '') || (a[1] < b[1] ? -1 : 1));
  return resultOf(['namespace', what === 'tables' ? 'tableName' : 'viewName', ['isTemporary', Bool]], rows);
}

function showPartitions({ name, partition = [] }: Show, catalog: SessionCatalog): Relation {
  const table = tableNamed(catalog, name, 'SHOW PARTITIONS');
  if (table.details.partitionedBy.length === 0) throw notPartitioned({});
  const pieces = table.details.partitionedBy.flatMap((column, i): Term[] => [
    literalTerm(`${i === 0 ? '' : '/'}${column}=`, Text),
    callTerm(
      'coalesce',
      { kind: 'cast', term: nameTerm(column), type: Text },
      literalTerm('__HIVE_DEFAULT_PARTITION__', Text),
    ),
  ]);
  const item: Term = { kind: 'alias', name: 'partition', term: callTerm('concat', ...pieces) };
  const input: Relation = { kind: 'select', input: rowsWithin(table, partition), items: [item], distinct: true };
  return { kind: 'sort', input, orders: [{ term: nameTerm('partition'), descending: false }] };
}

async function showFiles({ name }: Show, catalog: SessionCatalog): Promise<Relation> {
  const { keeper, state } = tableNamed(catalog, name, 'SHOW FILES');
  const files = await keeper.store.files(state.segments);
  return resultOf(
    ['path', ['rows', Long], ['bytes', Long]],
    files.map(({ path, rowCount, size }) => [path, BigInt(rowCount), BigInt(size)]),
  );
}

export async function show(statement: Show, session: Session, options: ActionOptions): Promise<Relation> {
  const { catalog } = session;
  const { name, pattern } = statement;
  switch (statement.what) {
    case 'catalogs':
      return nameList('catalog', [CATALOG_NAME], pattern);
    case 'currentDatabase':
      return resultOf(['catalog', 'namespace'], [[CATALOG_NAME, catalog.currentDatabase]]);
    case 'databases':
      return nameList('namespace', catalog.databases.keys(), pattern);
    case 'tables':
    case 'views':
      return showEntries(statement, catalog);
    case 'functions':
      return nameList('function', [...builtInNames(), ...catalog.functionNames(name)], pattern);
    case 'systemFunctions':
      return nameList('function', builtInNames(), pattern);
    case 'userFunctions':
      return nameList('function', catalog.functionNames(name), pattern);
    case 'columns': {
      const columns = await columnsOf(catalog.get(name), session, options);
      return resultOf(
        ['col_name'],
        columns.map((column) => [column.name]),
      );
    }
    case 'partitions':
      return showPartitions(statement, catalog);
    case 'files':
      return showFiles(statement, catalog);
    case 'properties': {
      const properties = catalog.get(name).details.properties ?? new Map<string, string>();
      const keys = pattern === undefined ? [...properties.keys()].sort() : [pattern];
      const absent = `Table ${catalog.fullName(name).join('.')} does not have property: ${pattern}`;
      return resultOf(
        ['key', 'value'],
        keys.map((key) => [key, properties.get(key) ?? absent]),
      );
    }
  }
}
