import { readdir } from 'node:fs/promises';
import type { CompleterResult } from 'node:readline';
import { foldName, quoteName } from '../core/names.ts';
import type { Quern } from '../dataframe/index.ts';

const KEYWORDS =
  `ALL ANALYZE AND AS BETWEEN BY CACHE CASE CREATE CROSS DESC DESCRIBE DISTINCT DROP ELSE END EXCEPT EXISTS
  EXPLAIN FROM FULL GROUP HAVING INNER INSERT INTERSECT INTO JOIN LATERAL LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER OVER
  PARTITION PIVOT REPLACE RIGHT SELECT SET SHOW TABLE TABLES TEMPORARY THEN UNION USING VALUES VIEW WHEN WHERE WITH`.split(
    /\s+/,
  );

// Half a statement does not parse, so these look at the text.
const OPEN_PATH = /\b(?:from|join)\s+'([^']*)$/i;
const PATHS = /(?<=\b(?:from|join)\s{1,80})'[^'\\]+'/gi;
const TABLE_PLACE = /\b(?:from|join|into|table|view|describe)\s+[\p{L}\p{N}_]*$/iu;
const WORDS = /[\p{L}\p{N}_]+/gu;
const LAST_WORD = /(?<![\p{L}\p{N}_])`?[\p{L}\p{N}_]*$/u;

/** How much of what was typed before is searched for tables. */
const REMEMBERED_LENGTH = 4000;

/** Names come from data, and a control character in one would be run by the terminal. */
const isPrintable = (name: string): boolean => !/\p{Cc}/u.test(name);

const asTyped = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : quoteName(name));

async function pathsStartingWith(typed: string): Promise<CompleterResult> {
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
  const start = typed.slice(folder.length);
  const entries = await readdir(folder || '.', { withFileTypes: true }).catch(() => []);
  const names = entries
    .filter(({ name }) => name.startsWith(start) && isPrintable(name) && !/['\\]/.test(name))
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : "'"}`);
  return [names, start];
}

/** What Tab offers: paths and tables where one is due, and elsewhere also columns, functions and keywords. */
export class Completer {
  private earlier = '';

  constructor(private readonly quern: Quern) {}

  /** Columns are typed before their table is, so those of recent statements' tables are offered too. */
  remember(statement: string): void {
    this.earlier = `${this.earlier}\n${statement}`.slice(-REMEMBERED_LENGTH);
  }

  /** `statement` is all that has been typed of it, and `before` the part up to the cursor. */
  async complete(before: string, statement: string): Promise<CompleterResult> {
    const path = OPEN_PATH.exec(before);
    if (path) return pathsStartingWith(path[1]);
    const [word] = LAST_WORD.exec(before) ?? [''];
    const matching = (names: string[]): string[] =>
      [...new Set(names)].filter((name) => isPrintable(name) && foldName(name).startsWith(foldName(word))).sort();

    const tables = await this.listed('SHOW TABLES', 'tableName');
    if (TABLE_PLACE.test(before)) return [matching(tables.map(asTyped)), word];
    const columns = await this.columnsNamedIn(`${this.earlier}\n${statement}`, tables);
    if (word === '' || before.endsWith(`.${word}`)) return [matching(columns.map(asTyped)), word];
    const keywords = word === foldName(word) ? KEYWORDS.map(foldName) : KEYWORDS;
    const functions = await this.listed('SHOW FUNCTIONS', 'function');
    return [matching([...[...columns, ...tables].map(asTyped), ...keywords, ...functions]), word];
  }

  private async listed(statement: string, column: string): Promise<string[]> {
    const rows = await (await this.quern.execute(statement)).collect();
    return rows.map((row) => String(row[column]));
  }

  private async columnsNamedIn(text: string, tables: readonly string[]): Promise<string[]> {
    const words = new Set(foldName(text).match(WORDS));
    const sources = [
      ...tables.filter((name) => words.has(foldName(name))).map(quoteName),
      ...new Set(text.match(PATHS)),
    ];
    const schemas = await Promise.allSettled(
      sources.map(async (name) => this.quern.sql(`SELECT * FROM ${name}`).schema()),
    );
    return schemas.flatMap((schema) => (schema.status === 'fulfilled' ? schema.value.map(({ name }) => name) : []));
  }
}
