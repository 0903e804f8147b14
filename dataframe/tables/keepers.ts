import { resolve } from 'node:path';
import type { Name } from '../../catalyst/syntax/statements.ts';
import { invalidArgument } from '../../core/errors.ts';
import { DEFAULT_DATABASE } from '../../core/names.ts';
import { isRemote, isWeb } from '../../sources/stores/locations.ts';
import type { Session } from '../query.ts';
import { isTemporary } from './catalog.ts';
import type { Keeper } from './keeper.ts';
import { MemoryKeeper } from './memory-keeper.ts';
import { MemoryStore } from './memory-store.ts';

/** The warehouse is not looked at, nor its code loaded, until the first action. */
export function useWarehouse(location: string, { engine, catalog }: Session): void {
  if (location === '' || isWeb(location))
    throw invalidArgument({ detail: '`warehouse` must be a folder or an S3 URL' });
  const root = isRemote(location) ? location : resolve(location);
  catalog.useWarehouse(async () => (await import('./warehouse-keeper.ts')).WarehouseKeeper.open(root, catalog));
  engine.catchUp = () => catalog.refresh();
}

const memoryKeeper = ({ catalog }: Session): Keeper => new MemoryKeeper(catalog, new MemoryStore());

/** The warehouse, if there is one, keeps every database but those that are attached. */
export function keeperOfDatabase(name: string, session: Session): Keeper {
  const { warehouse, memoryDatabases } = session.catalog;
  return warehouse && (name === DEFAULT_DATABASE || !memoryDatabases.has(name)) ? warehouse : memoryKeeper(session);
}

export const keeperOf = (path: Name, session: Session): Keeper =>
  isTemporary({ path }) ? memoryKeeper(session) : keeperOfDatabase(path[0], session);
