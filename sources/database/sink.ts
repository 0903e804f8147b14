/**
 * Rows gather in a temporary table, and one transaction moves them to the target. So the target is locked only
 * briefly, a query may overwrite its own input, and a lost connection leaves nothing behind.
 */
import { randomUUID } from 'node:crypto';
import {
  type Batch,
  defineError,
  quoteName,
  range,
  type Schema,
  type Sink,
  sameName,
  sqlTypeName,
  targetExists,
  valueReader,
  type WriteRequest,
} from '../../core/connector/index.ts';
import type { Connection, Driver, RemoteTable, TablePath } from './driver.ts';
import { failureOf } from './errors.ts';

const cannotWrite = defineError(
  'CANNOT_WRITE_TABLE',
  (p: { target: string; reason: string }) => `${p.target} cannot be written: ${p.reason}.`,
);

const ATTEMPT = 'quern_attempt';
const VALUES_PER_INSERT = 10_000;
const BYTES_PER_INSERT = 1 << 21;

interface Job {
  readonly connection: Connection;
  readonly staging: string;
  readonly target: string;
  readonly columns: string;
  /** For a target that is yet to be made. */
  readonly definitions: string | undefined;
  readonly overwrites: boolean;
  attempts: number;
}

type Find = (connection: Connection) => Promise<RemoteTable | undefined>;

function definitionsOf(driver: Driver, target: string, schema: Schema): string {
  const definitions = schema.map(({ name, type }) => {
    const written = driver.columnType(type);
    if (written) return `${driver.dialect.quote(name)} ${written}`;
    throw cannotWrite({ target, reason: `it has no type for the ${sqlTypeName(type)} of ${quoteName(name)}` });
  });
  return definitions.join(', ');
}

function storedName(table: RemoteTable, target: string, name: string): string {
  const { columns } = table;
  const column = columns.find((each) => each.name === name) ?? columns.find((each) => sameName(each.name, name));
  if (!column) throw cannotWrite({ target, reason: `it has no column named ${quoteName(name)}` });
  return column.name;
}

async function insert(driver: Driver, job: Job, schema: Schema, batch: Batch, attempt: number): Promise<void> {
  const readers = schema.map(({ type }, i) => valueReader(batch.column(i), type));
  for (let row = 0; row < batch.rowCount; ) {
    const values: unknown[] = [];
    const tuples: string[] = [];
    for (let bytes = 0; row < batch.rowCount && values.length < VALUES_PER_INSERT && bytes < BYTES_PER_INSERT; row++) {
      const markers = range(schema.length).map((i) => {
        const value = readers[i](row);
        if (typeof value === 'string' || value instanceof Uint8Array) bytes += value.length;
        return driver.marker(values.push(driver.encode({ value, type: schema[i].type })));
      });
      tuples.push(`(${markers}, ${attempt})`);
    }
    await job.connection.run(`INSERT INTO ${job.staging} VALUES ${tuples}`, values);
  }
}

async function publish(driver: Driver, job: Job, attempts: readonly number[]): Promise<void> {
  const { connection, target, columns, staging, definitions } = job;
  const rows = `SELECT ${columns} FROM ${staging} WHERE ${ATTEMPT} IN (${[0, ...attempts]})`;
  if (definitions && driver.commitsDefinitions) {
    await connection.run(`CREATE TABLE ${target} (${definitions}) ${rows}`);
    return;
  }
  await connection.run('BEGIN');
  try {
    if (definitions) await connection.run(`CREATE TABLE ${target} (${definitions})`);
    else if (job.overwrites) await connection.run(`DELETE FROM ${target}`);
    await connection.run(`INSERT INTO ${target} (${columns}) ${rows}`);
    await connection.run('COMMIT');
  } catch (error) {
    await connection.run('ROLLBACK').catch(() => {});
    throw error;
  }
}

export function databaseSink(driver: Driver, path: TablePath, find: Find): Sink<Job, number> {
  const name = `${driver.label}.${path.join('.')}`;
  const { quote } = driver.dialect;
  const fail = (error: unknown): never => {
    throw failureOf(driver, `Writing ${name}`, error);
  };
  const finish = async ({ connection, staging }: Job): Promise<void> => {
    // If the connection is lost, so is the table.
    await connection.run(driver.dropTemporary(staging)).catch(() => {});
    await connection.close();
  };

  async function prepare(connection: Connection, { schema, mode, partitionBy, options }: WriteRequest): Promise<Job> {
    if (partitionBy.length > 0 || Object.keys(options).length > 0)
      throw cannotWrite({ target: name, reason: 'a database takes neither options nor `partitionBy`' });
    const definitions = definitionsOf(driver, name, schema);
    const table = await find(connection);
    if (table && mode !== 'append' && mode !== 'overwrite') throw targetExists({ target: name });
    if (table?.lacksTransactions) throw cannotWrite({ target: name, reason: 'its storage engine has no transactions' });
    const columns = schema.map((field) => quote(table ? storedName(table, name, field.name) : field.name)).join(', ');
    const staging = `quern_${randomUUID().replaceAll('-', '')}`;
    const shape = table
      ? `AS SELECT ${columns}, 0 AS ${ATTEMPT} FROM ${table.reference} WHERE 1 = 0`
      : `(${definitions}, ${ATTEMPT} INTEGER)`;
    await connection.run(`CREATE TEMPORARY TABLE ${staging} ${shape}`);
    const target = table?.reference ?? path.map(quote).join('.');
    const overwrites = mode === 'overwrite';
    return {
      connection,
      staging,
      target,
      columns,
      definitions: table ? undefined : definitions,
      overwrites,
      attempts: 0,
    };
  }

  return {
    name,
    async exists() {
      const connection = await driver.connect('write').catch(fail);
      const table = await find(connection).catch(fail).finally(connection.close);
      return table !== undefined;
    },
    async begin(request) {
      const connection = await driver.connect('write').catch(fail);
      return prepare(connection, request).catch(async (error: unknown) => {
        await connection.close();
        return fail(error);
      });
    },
    async write(batches, { job, schema }) {
      const attempt = ++job.attempts;
      for await (const batch of batches) await insert(driver, job, schema, batch, attempt).catch(fail);
      return attempt;
    },
    async commit(job, attempts) {
      await publish(driver, job, attempts).catch(fail);
      await finish(job);
    },
    abort: finish,
  };
}
