/** Where blocks go when memory is short: folders that only this user can open, named for the process that made them. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { lazy } from '../../core/collections.ts';

/** The host is part of the name because containers that share a folder do not share process ids. */
const prefix = lazy(() => `quern-spill-${hostname()}-`);

function remove(folder: string): void {
  if (existsSync(folder)) rmSync(folder, { recursive: true, force: true });
}

/** The folders that are still in use, which go when the process does. */
const live = new Set<string>();

function removeLive(): void {
  for (const folder of live) remove(folder);
}

/** A path under `parent` that nobody can guess. Nothing is created until a block is spilled. */
export function newSpillFolder(parent: string): string {
  const folder = join(parent, `${prefix()}${process.pid}-${randomUUID()}`);
  if (live.add(folder).size === 1) process.on('exit', removeLive);
  return folder;
}

export function removeSpillFolder(folder: string, wasUsed: boolean): void {
  if (live.delete(folder) && live.size === 0) process.off('exit', removeLive);
  if (wasUsed) remove(folder);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Creates the folder, and removes those beside it that crashed processes left. */
export function openSpillFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
  for (const name of isNew ? readdirSync(dirname(folder)) : []) {
    if (!name.startsWith(prefix()) || name === basename(folder)) continue;
    const pid = /^(\d+)-[0-9a-f-]{36}$/.exec(name.slice(prefix().length))?.[1];
    const path = join(dirname(folder), name);
    const isOurs = statSync(path, { throwIfNoEntry: false })?.uid === statSync(folder).uid;
    if (pid && isOurs && !isRunning(Number(pid))) remove(path);
  }
}
