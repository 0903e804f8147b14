import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { messageOf } from '../../core/errors.ts';
import { parseScript, type ScriptQuery } from './sqllogictest.ts';

export interface ResultRecord {
  readonly sql: string;
  /** Only the queries of a benchmark have one. */
  readonly name?: string;
  readonly schema: string;
  readonly rows: readonly string[];
  readonly ordered: boolean;
}

export type TestRecord =
  | { readonly sql: string; readonly setup: true }
  | { readonly sql: string; readonly error: string }
  | ResultRecord
  | ScriptQuery;

export interface RecordFile {
  readonly path: string;
  /** The path from its suite's folder on, so that a baseline holds wherever the suites are kept. */
  readonly name: string;
  readonly timeZone: string;
}

const RECORD_FILE = /\.(jsonl|test\.gz)$/;
const SUITE_FOLDERS = ['spark-sql', 'sqllogictest'];

function recordFile(path: string): RecordFile {
  const parts = resolve(path).split(sep);
  const suite = parts.findLastIndex((part) => SUITE_FOLDERS.includes(part));
  return {
    path,
    name: suite < 0 ? basename(path) : parts.slice(suite).join('/'),
    timeZone: parts[suite] === 'spark-sql' ? 'America/Los_Angeles' : 'UTC',
  };
}

export function findRecordFiles(path: string): RecordFile[] {
  if (!statSync(path).isDirectory()) return [recordFile(path)];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) => RECORD_FILE.test(name));
  if (names.length === 0) throw new Error(`${path} holds no .jsonl or .test.gz files.`);
  return names.sort().map((name) => recordFile(join(path, name)));
}

export function readRecords({ path }: RecordFile): TestRecord[] {
  try {
    const bytes = readFileSync(path);
    if (path.endsWith('.gz')) return parseScript(gunzipSync(bytes).toString());
    const lines = bytes.toString().split('\n');
    return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
  } catch (cause) {
    throw new Error(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}
