import { readBlock } from '../../core/columns/block.ts';
import { distinctNames } from '../../core/values/to-js.ts';
import type { ActionOptions, Engine, RunnableQuery } from '../engine/engine.ts';
import { checkHeap } from './heap-guard.ts';
import { type RowMode, readerFor, rowAppender } from './rows.ts';

export async function collectRows<Row>(
  engine: Engine,
  query: RunnableQuery,
  options: ActionOptions & { readonly rowMode?: RowMode | undefined },
): Promise<Row[]> {
  const append = rowAppender(query.schema, options.rowMode ?? 'object', engine.settings);
  const rows: Row[] = [];
  for await (const block of engine.run(query, 'collect', options)) {
    append(readBlock(block), rows);
    checkHeap(rows.length);
  }
  return rows;
}

export async function collectColumns(
  engine: Engine,
  query: RunnableQuery,
  options: ActionOptions | undefined,
): Promise<Record<string, unknown[]>> {
  const { schema } = query;
  const columns = schema.map((): unknown[] => []);
  for await (const block of engine.run(query, 'collect', options)) {
    const batch = readBlock(block);
    for (const [i, values] of columns.entries()) {
      const read = readerFor(batch.column(i), schema[i].type, engine.settings);
      for (let row = 0; row < batch.rowCount; row++) values.push(read(row));
      checkHeap(values.length);
    }
  }
  return Object.fromEntries(distinctNames(schema.map(({ name }) => name)).map((name, i) => [name, columns[i]]));
}
