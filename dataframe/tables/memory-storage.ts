import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Table } from '../../core/connector/table.ts';
import type { Schema } from '../../core/types.ts';
import { appendBlock } from '../../sources/cached/append-block.ts';
import { type CachedBlock, cachedTable } from '../../sources/cached/cached-table.ts';
import type { ActionOptions, Engine } from '../engine.ts';
import type { TableStorage } from './storage.ts';

/** Keeps a table's rows as blocks, as a cache does. */
export class MemoryStorage implements TableStorage {
  private blocks: CachedBlock[] = [];
  /** Made by the first query after a write, so that a run of writes does not gather statistics for each. */
  private snapshot: Table | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly name: string,
    private schema: Schema,
  ) {}

  readonly open = (): Table => {
    this.snapshot ??= { ...(cachedTable(this.name, this.schema, [...this.blocks]) as Table), name: this.name };
    return this.snapshot;
  };

  async write(rows: Relation, mode: 'append' | 'replace', options: ActionOptions): Promise<void> {
    const { schema, blocks } = await this.engine.attempt(rows, options, async (query) => {
      const written: CachedBlock[] = [];
      for await (const block of this.engine.run(query, 'cache', options)) written.push(block);
      return { schema: query.schema, blocks: written };
    });
    if (mode === 'replace') [this.blocks, this.schema] = [[], schema];
    for (const block of blocks) appendBlock(this.blocks, block, this.schema);
    this.snapshot = undefined;
  }

  /** The rows go with the last DataFrame that reads them. */
  async drop(): Promise<void> {}
}
