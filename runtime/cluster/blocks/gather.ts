/** Makes all that a task reads readable in this process. */
import { uniqueBy } from '../../../core/collections.ts';
import type { Block } from '../../../core/columns/block.ts';
import { asQuernError } from '../../../core/errors.ts';
import type { DataType } from '../../../core/types.ts';
import type { OutputBlock, Stage } from '../../scheduler/stage.ts';
import type { Task } from '../../scheduler/task.ts';
import { blocksUnavailable } from '../errors.ts';
import type { Piece, TaskReads, WantedTypes } from '../protocol.ts';
import type { Inbox } from './inbox.ts';
import type { FindHeld } from './serve-blocks.ts';

type Rows = Block & Pick<OutputBlock, 'heldRows'>;

const NO_ROWS = { bytes: new Uint8Array(), heldRows: [0, 0] } as const;

const keyOf = ({ attempt, index }: Piece): string => `${attempt}/${index}`;

/** Finds the blocks of one query's tasks: here, or else at their holders. */
export class Gatherer {
  /** The attempts here whose files tasks have been given. */
  private readonly makers = new Map<string, string>();
  private readonly shared = new Map<string, Promise<Block>>();

  constructor(
    private readonly ownAddress: string,
    private readonly findHeld: FindHeld,
    /** For the pieces that many tasks read. */
    private readonly sharedInbox: Inbox,
  ) {}

  async gather(
    { inputs, scanned }: TaskReads,
    stage: Stage,
    inbox: Inbox,
  ): Promise<{ inputs: Task['inputs']; partitions: unknown[][] }> {
    const [blocks, partitions] = await Promise.all([
      Promise.all(inputs.map((input, i) => this.blocksOf(input, stage.inputs[i], inbox))),
      Promise.all(scanned.map((part) => this.partitionsOf(part, inbox))),
    ]);
    return { inputs: blocks, partitions };
  }

  async blocksOf(
    input: TaskReads['inputs'][number],
    columns: readonly { readonly type: DataType }[],
    inbox: Inbox,
  ): Promise<OutputBlock[]> {
    const found = await this.find(
      input,
      columns.map(({ type }) => type),
      inbox,
    );
    return input.map(({ piece, ...block }) => ({ ...(piece ? (found.get(keyOf(piece)) as Rows) : NO_ROWS), ...block }));
  }

  /** A block of this process that cannot be read back from disk is as lost as any other. */
  readonly rethrow = (error: unknown): never => {
    const { params, reason } = asQuernError(error);
    const attempt = 'path' in params && this.makers.get(String(params.path));
    throw attempt ? blocksUnavailable({ holder: this.ownAddress, attempts: [attempt], fault: 'gone', reason }) : error;
  };

  /** With holes for the partitions that other tasks scan. */
  private async partitionsOf(
    { count, first, partitions, types }: TaskReads['scanned'][number],
    inbox: Inbox,
  ): Promise<unknown[]> {
    const found = await this.find(partitions, types, inbox);
    const all = new Array<unknown>(count);
    for (const [i, { data, piece }] of partitions.entries()) {
      all[first + i] = piece ? { ...(data as object), block: found.get(keyOf(piece)) } : data;
    }
    return all;
  }

  private async find(
    readers: readonly { readonly piece?: Piece | undefined }[],
    types: WantedTypes,
    inbox: Inbox,
  ): Promise<Map<string, Rows>> {
    const pieces = uniqueBy(
      readers.flatMap(({ piece }) => piece ?? []),
      keyOf,
    );
    const found = new Map<string, Rows>();
    for (const piece of pieces) if (piece.holder === this.ownAddress) found.set(keyOf(piece), this.ownBlock(piece));
    const remote = pieces.filter((piece) => !found.has(keyOf(piece)));
    const [shared, others] = [remote.filter(({ isShared }) => isShared), remote.filter(({ isShared }) => !isShared)];
    const [wholes, parts] = await Promise.all([this.fetchShared(shared, types), inbox.fetch(others, types)]);
    for (const [i, piece] of shared.entries()) found.set(keyOf(piece), wholes[i]);
    for (const [piece, block] of parts) found.set(keyOf(piece), { ...block, heldRows: [piece.start, piece.end] });
    return found;
  }

  private fetchShared(pieces: readonly Piece[], types: WantedTypes): Promise<Block[]> {
    const unasked = pieces.filter((piece) => !this.shared.has(keyOf(piece)));
    const fetching = this.sharedInbox.fetch(unasked, types);
    fetching.catch(() => {
      for (const piece of unasked) this.shared.delete(keyOf(piece));
    });
    for (const piece of unasked)
      this.shared.set(
        keyOf(piece),
        fetching.then((blocks) => blocks.get(piece) as Block),
      );
    return Promise.all(pieces.map((piece) => this.shared.get(keyOf(piece)) as Promise<Block>));
  }

  private ownBlock({ holder, token, attempt, index }: Piece): Block {
    const block = this.findHeld(token)?.get(attempt)?.[index];
    if (!block) throw blocksUnavailable({ holder, attempts: [attempt], fault: 'gone', reason: 'a block is missing' });
    if (block.file) this.makers.set(block.file.path, attempt);
    return { rowCount: block.rowCount, bytes: block.bytes, file: block.file };
  }
}
