/** One database, held by DuckDB and by a Quern in some mode, on which queries are tried. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lazy } from '../../core/collections.ts';
import { messageOf } from '../../core/errors.ts';
import { type DuckEngine, duckEngine, type Engine, quernEngine } from './engines.ts';
import { type Mode, PLAIN_MODE } from './modes.ts';
import type { Query } from './queries.ts';
import type { Database } from './tables.ts';

export interface Case extends Query {
  /** The same query with other values. */
  readonly sibling: string;
}

export interface Verdict {
  /** What the answers were compared with. DuckDB refuses some joins and subqueries. */
  readonly judge: 'DuckDB' | 'the whole' | 'the plain mode';
  readonly problem: string | undefined;
}

function difference(rows: readonly string[], expected: readonly string[]): string | undefined {
  const at = (rows.length > expected.length ? rows : expected).findIndex((_, i) => rows[i] !== expected[i]);
  if (at < 0) return undefined;
  return `${rows.length} rows for ${expected.length}; row ${at} is ${rows[at]} for ${expected[at]}`;
}

export type Trial = (query: Case) => Promise<Verdict>;

interface Engines {
  readonly quern: Engine;
  readonly duck: DuckEngine;
  readonly plain: () => Promise<Engine>;
}

async function tryQuery({ quern, duck, plain }: Engines, { sql, whole, isOrdered, sibling }: Case): Promise<Verdict> {
  const inOrder = (rows: string[]): string[] => (isOrdered ? rows : rows.sort());
  const ofDuck = whole ? undefined : await duck.rows(sql).catch(() => undefined);
  const judge = whole ? 'the whole' : ofDuck ? 'DuckDB' : 'the plain mode';
  try {
    const expected = ofDuck ?? (await (whole ? quern.rows(whole) : (await plain()).rows(sql)));
    const rows = inOrder(await quern.rows(sql, sibling));
    const problem = difference(rows, inOrder(expected));
    if (!problem || !ofDuck) return { judge, problem };
    return { judge, problem: difference(rows, inOrder(await duck.rowsByNestedLoops(sql))) };
  } catch (error) {
    return { judge, problem: messageOf(error) };
  }
}

export async function withTrial<T>(database: Database, mode: Mode, use: (trial: Trial) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'quern-generated-'));
  const opened: Engine[] = [];
  const kept = <Opened extends Engine>(engine: Opened): Opened => {
    opened.push(engine);
    return engine;
  };
  try {
    const duck = kept(await duckEngine(database, folder));
    const quern = kept(await quernEngine(database, folder, mode));
    const plain = lazy(() => quernEngine(database, folder, PLAIN_MODE).then(kept));
    return await use((query) => tryQuery({ quern, duck, plain }, query));
  } finally {
    await Promise.all(opened.map((engine) => engine.close()));
    rmSync(folder, { recursive: true });
  }
}
