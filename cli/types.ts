import { basename } from 'node:path';
import { invalidArgument } from '../core/errors.ts';
import { foldName, quoteName } from '../core/names.ts';
import type { Schema } from '../core/types.ts';
import { declaredLong } from '../core/values/to-js.ts';
import { type Database, type DataFrame, mysql, postgres, sqlite } from '../dataframe/index.ts';
import type { TypesOptions } from './options.ts';
import { writeOutputFile, writeStandardOutput } from './output.ts';
import { lastQueryOf, openQuern } from './script-runner.ts';
import { zodSource } from './zod-source.ts';

function databaseAt(url: string): Database {
  if (/^postgres(ql)?:/.test(url)) return postgres(url);
  return /^(mysql|mariadb):/.test(url) ? mysql(url) : sqlite(url);
}

async function frameOf(source: string, options: TypesOptions): Promise<DataFrame> {
  if (options.sql) return lastQueryOf(source, options);
  const quern = openQuern(options);
  return options.database ? quern.from(databaseAt(options.database).table(source)) : quern.read.load(source);
}

/** `order-lines.csv.gz` gives `OrderLines`. */
function nameFor(source: string, { name, sql, database }: TypesOptions): string {
  if (name !== undefined) {
    if (/^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name)) return name;
    throw invalidArgument({ detail: `${quoteName(name)} cannot name a constant` });
  }
  const stem = sql ? '' : database ? source.slice(source.lastIndexOf('.') + 1) : basename(source).split('.')[0];
  const words = stem.match(/[a-z][a-z\d]*/gi) ?? ['Row'];
  return words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
}

/** What the rows show: which columns have NULLs, and which BIGINTs are all exact as numbers. */
async function narrowed(frame: DataFrame, schema: Schema): Promise<Schema> {
  const questions = schema.flatMap(({ name, type }) => [
    `count_if(${quoteName(name)} IS NULL) > 0`,
    type.kind === 'bigint'
      ? `every(${quoteName(name)} BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER})`
      : 'false',
  ]);
  const [answers] = await frame.selectExpr(...questions).collect({ rowMode: 'array' });
  return schema.map(({ name, type }, i) => ({
    name,
    type: answers[2 * i + 1] ? declaredLong('number') : type,
    nullable: answers[2 * i] === true,
  }));
}

export async function runTypes(source: string, options: TypesOptions): Promise<void> {
  const name = nameFor(source, options);
  const frame = await frameOf(source, options);
  const schema = await frame.schema();
  const names = schema.map((field) => foldName(field.name));
  const repeated = names.find((each, i) => names.indexOf(each) < i);
  if (repeated !== undefined) throw invalidArgument({ detail: `Several columns are named ${quoteName(repeated)}` });
  const text = zodSource(name, options.narrow ? await narrowed(frame, schema) : schema);
  await (options.output ? writeOutputFile(options.output, text) : writeStandardOutput(text));
}
