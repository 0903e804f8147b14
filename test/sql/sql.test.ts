import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Quern, QuernError } from 'quern';
import { OPTIMIZER_BATCHES } from '../../catalyst/optimizer/batches.ts';
import { executeBatches } from '../../catalyst/optimizer/rule-executor.ts';
import { parseStatement } from '../../catalyst/parser/parse.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { MODES } from '../support/modes.ts';
import { CONTEXT, planOf, printPlan } from '../support/plans.ts';
import { printRows } from '../support/rows.ts';
import { parseTestFile, printTestFile, type TestRecord } from '../support/test-file.ts';

const FOLDER = fileURLToPath(new URL('.', import.meta.url));
const REWRITES = Boolean(process.env.REWRITE);
const RULE_NAMES = OPTIMIZER_BATCHES.flatMap(({ rules }) => rules.map(({ name }) => name));

async function run(quern: Quern, { kind, sql, options }: TestRecord): Promise<string[]> {
  const rows = await printRows(await quern.execute(sql));
  return kind === 'query' && options.ordered === undefined ? rows.sort() : rows;
}

async function checkError(quern: Quern, record: TestRecord, mode: string): Promise<void> {
  const { error: code, at } = record.options;
  const outcome = await run(quern, record).catch((error: unknown) => error);
  const found = outcome instanceof QuernError && {
    code: outcome.code,
    at: at && `${outcome.position?.line}:${outcome.position?.column}`,
  };
  expect({ mode, outcome: found || outcome }).toEqual({ mode, outcome: { code, at } });
}

async function optimize({ sql, options }: TestRecord, views: ReadonlyMap<string, Relation>): Promise<string[]> {
  const fired = new Set<string>();
  const onChange = ({ name }: { name: string }) => fired.add(name);
  const plan = executeBatches(await planOf(sql, views), OPTIMIZER_BATCHES, CONTEXT, { validate: true, onChange });
  for (const name of options.fires?.split(',') ?? []) expect(fired).toContain(name);
  for (const name of options.declines?.split(',') ?? []) {
    expect(RULE_NAMES).toContain(name);
    expect(fired).not.toContain(name);
  }
  return printPlan(plan);
}

const files = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.test'));

describe.each(files)('%s', (file) => {
  const blocks = parseTestFile(readFileSync(FOLDER + file, 'utf8'));
  const querns = Object.entries(MODES).map(([mode, options]) => ({ mode, quern: new Quern(options) }));
  const views = new Map<string, Relation>();

  afterAll(async () => {
    await Promise.all(querns.map(({ quern }) => quern.close()));
    if (REWRITES) writeFileSync(FOLDER + file, printTestFile(blocks));
  });

  async function check(record: TestRecord, index: number): Promise<void> {
    let expected = REWRITES ? undefined : (record.expected ?? []);
    const compare = (mode: string, lines: string[]): void => {
      expected ??= lines;
      blocks[index] = { ...record, expected };
      expect({ mode, lines }).toEqual({ mode, lines: expected });
    };
    if (record.kind === 'plan') {
      const lines = await optimize(record, views);
      if (record.expected) compare('optimized', lines);
      return;
    }
    for (const { mode, quern } of querns) {
      if (record.options.error) await checkError(quern, record, mode);
      else if (record.kind === 'query') compare(mode, await run(quern, record));
      else await quern.execute(record.sql);
    }
    const statement = record.kind === 'statement' && !record.options.error ? parseStatement(record.sql) : undefined;
    if (statement?.kind === 'createView') views.set(statement.name.join('.'), statement.query);
  }

  blocks.forEach((block, index) => {
    if (typeof block !== 'string') test(`${block.line}: ${block.sql.split('\n')[0]}`, () => check(block, index));
  });
});
