import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseDataType } from '../../catalyst/parser/parse.ts';
import { quoteName } from '../../core/names.ts';
import { type DataType, isFloating, isIntegral } from '../../core/types.ts';
import { distinctNames } from '../../core/values/to-js.ts';
import { QUERN_COMMAND } from '../../test/support/servers/pool.ts';
import type { Answer } from '../answers.ts';
import type { Peer } from '../peer.ts';
import { answerOfTypes } from './quern.ts';

type JsonRow = Record<string, unknown>;

/** A `quern shell` on pipes. It ends when this process does, since that closes its input. */
class Shell {
  private readonly child;
  private readonly lines: AsyncIterator<string>;

  constructor(threads: number) {
    const command = [process.execPath, QUERN_COMMAND, 'shell', '--format', 'jsonl', '--threads', String(threads)];
    // The line that ends a result goes to standard error. Only in one pipe is it sure to follow the rows.
    this.child = spawn('sh', ['-c', 'exec "$@" 2>&1', 'sh', ...command]);
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  async run(statement: string): Promise<JsonRow[]> {
    this.child.stdin.write(`${statement}\n;\n`);
    const rows: JsonRow[] = [];
    for (;;) {
      const { done, value: line } = await this.lines.next();
      // As with any engine that crashes, the benchmark then starts this process again.
      if (done) process.exit(1);
      if (line.startsWith('Time: ')) return rows;
      if (line.startsWith('[')) throw new Error(line);
      if (line.startsWith('{')) rows.push(JSON.parse(line));
    }
  }

  /** Only Linux tells the peak of another process. */
  peakBytes(): number | undefined {
    if (process.platform !== 'linux') return undefined;
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))?.[1]) * 1024;
  }
}

/** Numbers that JSON cannot hold are printed as strings. */
function revive(cell: unknown, type: DataType): unknown {
  if (typeof cell !== 'string') return cell;
  return isIntegral(type) ? BigInt(cell) : isFloating(type) ? Number(cell) : cell;
}

async function answerOf(shell: Shell, sql: string, rows: readonly JsonRow[]): Promise<Answer> {
  const columns = await shell.run(`DESCRIBE QUERY ${sql}`);
  const names = distinctNames(columns.map((column) => String(column.col_name)));
  const types = columns.map((column) => parseDataType(String(column.data_type)));
  const values = rows.map((row) => names.map((name, i) => revive(row[name], types[i])));
  return answerOfTypes(types, values);
}

let shell: Shell | undefined;

export const commandPeer: Peer = {
  async open({ tables, mode, threads }) {
    const opened = new Shell(threads);
    shell = opened;
    for (const { name, path } of tables) {
      await opened.run(`CREATE TEMPORARY VIEW ${quoteName(name)} AS SELECT * FROM parquet.${quoteName(path)}`);
      if (mode === 'cached') await opened.run(`CACHE TABLE ${quoteName(name)}`);
    }
    return async (sql) => {
      const rows = await opened.run(sql);
      return () => answerOf(opened, sql, rows);
    };
  },

  peakBytes: () => shell?.peakBytes(),
};
