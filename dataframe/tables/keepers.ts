import type { Name } from '../../catalyst/syntax/statements.ts';
import { DEFAULT_DATABASE } from '../../core/names.ts';
import { isTemporary } from '../catalog.ts';
import type { Session } from '../query.ts';
import type { Keeper } from './keeper.ts';
import { MemoryKeeper } from './memory-keeper.ts';
import { MemoryStore } from './memory-store.ts';

const memoryKeeper = ({ engine, catalog }: Session): Keeper => new MemoryKeeper(catalog, new MemoryStore(engine));

/** The warehouse, if there is one, keeps every database but those that are attached. */
export function keeperOfDatabase(name: string, session: Session): Keeper {
  const { warehouse, memoryDatabases } = session.catalog;
  return warehouse && (name === DEFAULT_DATABASE || !memoryDatabases.has(name)) ? warehouse : memoryKeeper(session);
}

export const keeperOf = (path: Name, session: Session): Keeper =>
  isTemporary({ path }) ? memoryKeeper(session) : keeperOfDatabase(path[0], session);
