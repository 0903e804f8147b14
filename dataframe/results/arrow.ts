import { randomUUID } from 'node:crypto';
import { type Table, tableFromIPC } from 'apache-arrow';
import { readBlock } from '../../core/columns/block.ts';
import { withArena } from '../../core/memory/arena.ts';
import { encoderFor } from '../../sources/arrow/encoder.ts';
import type { ActionOptions, Engine, RunnableQuery } from '../engine/engine.ts';

/** An Arrow file is the messages of a stream, after this many bytes of its own. */
const MAGIC_SIZE = 8;

/** The columns go through the encoder of Arrow files, so both have the same types. The table looks into its bytes. */
export async function collectArrow(engine: Engine, query: RunnableQuery, options?: ActionOptions): Promise<Table> {
  const encoder = encoderFor({ format: 'arrow', schema: query.schema, options: {}, id: randomUUID() });
  const messages = [encoder.header().subarray(MAGIC_SIZE)];
  for await (const block of engine.run(query, 'collect', options))
    messages.push(withArena((arena) => Buffer.concat(encoder.encode(readBlock(block), arena).parts)));
  return tableFromIPC(Buffer.concat(messages));
}
