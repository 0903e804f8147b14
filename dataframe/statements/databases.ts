import type { DatabaseStatement } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { CATALOG_NAME, DEFAULT_DATABASE, quoteName, sameName } from '../../core/names.ts';
import { GLOBAL_DATABASE } from '../catalog.ts';
import type { Session } from '../query.ts';
import { discard } from './tables.ts';

type Named = { name: string };

const databaseExists = defineError(
  'SCHEMA_ALREADY_EXISTS',
  (p: Named) => `There is already a database named ${quoteName(p.name)}.`,
);

const reservedName = defineError(
  'RESERVED_DATABASE_NAME',
  (p: Named) => `${quoteName(p.name)} is where global temporary views are, and cannot name a database.`,
);

const notEmpty = defineError(
  'SCHEMA_NOT_EMPTY',
  (p: Named) => `The database ${quoteName(p.name)} has tables or views. Add CASCADE to drop them too.`,
);

const dropsDefault = defineError('UNSUPPORTED_FEATURE.DROP_DATABASE', () => 'The default database cannot be dropped.');

export async function runDatabaseStatement(statement: DatabaseStatement, { engine, catalog }: Session): Promise<void> {
  const name = catalog.databaseName(statement.name);
  const exists = catalog.databases.has(name);
  switch (statement.action) {
    case 'create':
      if (name === GLOBAL_DATABASE) throw reservedName({ name });
      if (!exists) catalog.databases.set(name, statement);
      else if (!statement.ifNotExists) throw databaseExists({ name });
      return;
    case 'use':
      if (!exists && sameName(name, CATALOG_NAME)) return;
      catalog.currentDatabase = catalog.existingDatabase([name]);
      engine.database = name;
      return;
    case 'drop': {
      if (!exists && statement.ifExists) return;
      if (catalog.existingDatabase([name]) === DEFAULT_DATABASE) throw dropsDefault({});
      const entries = catalog.entries.filter(({ path }) => path.length > 1 && path[0] === name);
      if (entries.length > 0 && !statement.cascade) throw notEmpty({ name });
      catalog.databases.delete(name);
      await Promise.all(entries.map((entry) => discard(entry, catalog)));
    }
  }
}
