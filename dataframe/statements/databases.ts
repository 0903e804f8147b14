import type { DatabaseStatement } from '../../catalyst/syntax/statements.ts';
import { defineError } from '../../core/errors.ts';
import { CATALOG_NAME, DEFAULT_DATABASE, quoteName, sameName } from '../../core/names.ts';
import type { Session } from '../query.ts';
import { GLOBAL_DATABASE } from '../tables/catalog.ts';
import { keeperOfDatabase } from '../tables/keepers.ts';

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
  (p: Named) => `The database ${quoteName(p.name)} has tables, views or functions. Add CASCADE to drop them too.`,
);

const dropsDefault = defineError('UNSUPPORTED_FEATURE.DROP_DATABASE', () => 'The default database cannot be dropped.');

export async function runDatabaseStatement(statement: DatabaseStatement, session: Session): Promise<void> {
  const { engine, catalog } = session;
  const name = catalog.databaseName(statement.name);
  const exists = (): boolean => catalog.databases.has(name);
  switch (statement.action) {
    case 'create':
      if (name === GLOBAL_DATABASE) throw reservedName({ name });
      return keeperOfDatabase(name, session).putDatabase(name, statement, () => {
        if (exists() && !statement.ifNotExists) throw databaseExists({ name });
        return !exists();
      });
    case 'use':
      if (!exists() && sameName(name, CATALOG_NAME)) return;
      catalog.currentDatabase = catalog.existingDatabase([name]);
      engine.database = name;
      return;
    case 'drop':
      return keeperOfDatabase(name, session).dropDatabase(name, () => {
        if (!exists() && statement.ifExists) return false;
        if (catalog.existingDatabase([name]) === DEFAULT_DATABASE) throw dropsDefault({});
        const routines = catalog.routinesIn(name);
        if (catalog.entriesIn(name).length + routines.length > 0 && !statement.cascade) throw notEmpty({ name });
        return true;
      });
  }
}
