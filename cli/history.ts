import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { tokenize } from '../catalyst/parser/lexer.ts';

export const HISTORY_SIZE = 1000;

const historyPath = (): string => join(homedir(), '.quern_history');

/** The lines typed in earlier shells, newest first. A shell works without them, so failing to get them is no error. */
export const loadHistory = (): Promise<string[]> =>
  readFile(historyPath(), 'utf8').then(
    (text) => text.split('\n').filter(Boolean),
    () => [],
  );

/** Queries may hold private values, so only their owner can read the file. */
export const saveHistory = (lines: readonly string[]): Promise<void> =>
  writeFile(historyPath(), lines.join('\n'), { mode: 0o600 }).catch((error: Error) =>
    console.error(`The history was not saved: ${error.message}`),
  );

/** The same statement on one line, unless it does not lex or has a line break inside a string. */
function onOneLine(statement: string): string | undefined {
  try {
    const parts = tokenize(statement).map(({ start, end, hints }, i, tokens) => {
      const gap = i > 0 && tokens[i - 1].end < start ? ' ' : '';
      return `${gap}${hints ? `/*+${hints}*/ ` : ''}${statement.slice(start, end)}`;
    });
    return parts.some((part) => part.includes('\n')) ? undefined : parts.join('').trim();
  } catch {
    return undefined;
  }
}

/** Makes one entry of the newest lines, which were `statement`, so that Up brings all of it back. */
export function joinInHistory(history: string[], statement: string): void {
  const joined = statement.includes('\n') ? onOneLine(statement) : undefined;
  if (joined === undefined) return;
  for (const line of statement.split('\n').reverse()) if (history[0] === line) history.shift();
  history.unshift(joined);
}
