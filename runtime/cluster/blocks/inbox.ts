import type { IncomingMessage } from 'node:http';
import { getOrCreate } from '../../../core/collections.ts';
import { type Block, headerSizeOf } from '../../../core/columns/block.ts';
import { messageOf, QuernError } from '../../../core/errors.ts';
import { allocateBlock, type BlockOwner, newOutputId, releaseOutput, spillBlock } from '../../exchange/block-store.ts';
import { isMemoryShort } from '../../executors/memory-account.ts';
import type { QuerySettings } from '../../scheduler/task.ts';
import { type Endpoint, errorCodeOf, UnknownToken } from '../endpoint.ts';
import { blocksUnavailable, type UnavailableBlocks } from '../errors.ts';
import { HEARTBEAT_TIMEOUT } from '../heartbeat.ts';
import { type Piece, ROUTES, type WantedTypes } from '../protocol.ts';
import { isBlockSound } from './check-block.ts';
import { FrameReader, type Space } from './frames.ts';

const MAX_TRIES = 3;

export function faultOf(error: unknown): UnavailableBlocks['fault'] {
  if (error instanceof UnknownToken) return 'gone';
  return errorCodeOf(error) === 'ECONNREFUSED' ? 'refused' : 'silent';
}

/** Holds blocks that were fetched from other processes, in shared memory or on disk, until it is closed. */
export class Inbox implements Space {
  private readonly owner: BlockOwner;
  private readonly closing = new AbortController();

  constructor(
    private readonly endpoint: Endpoint,
    settings: QuerySettings,
    /** The blocks outlive the inbox, as those of a cache do. */
    isKept = false,
  ) {
    this.owner = { outputId: newOutputId(), settings, isKept };
  }

  /** Each piece as a block of its own. Every holder gets one request. */
  async fetch(pieces: readonly Piece[], types: WantedTypes): Promise<Map<Piece, Block>> {
    const byHolder = new Map<string, Piece[]>();
    for (const piece of pieces) getOrCreate(byHolder, `${piece.holder} ${piece.token}`, () => []).push(piece);
    const fetched = new Map<Piece, Block>();
    await Promise.all([...byHolder.values()].map((wanted) => this.fetchFromHolder(wanted, types, fetched)));
    return fetched;
  }

  allocate(size: number): Uint8Array {
    this.assertOpen();
    return isMemoryShort(this.owner.settings) ? new Uint8Array(size) : allocateBlock(this.owner, size);
  }

  assertOpen(): void {
    this.closing.signal.throwIfAborted();
  }

  close(): void {
    this.closing.abort();
    releaseOutput(this.owner.outputId);
  }

  private async fetchFromHolder(pieces: Piece[], types: WantedTypes, fetched: Map<Piece, Block>): Promise<void> {
    const missing = (): Piece[] => pieces.filter((piece) => !fetched.has(piece));
    for (let tries = 1; missing().length > 0; tries++) {
      try {
        await this.request(missing(), types, fetched);
      } catch (error) {
        this.assertOpen();
        if (error instanceof QuernError) throw error;
        const fault = faultOf(error);
        if (fault === 'silent' && tries < MAX_TRIES) continue;
        const attempts = missing().map(({ attempt }) => attempt);
        throw blocksUnavailable({ holder: pieces[0].holder, attempts, fault, reason: messageOf(error) });
      }
    }
  }

  private async request(pieces: Piece[], types: WantedTypes, fetched: Map<Piece, Block>): Promise<void> {
    const [{ holder, token }] = pieces;
    const slices = pieces.map(({ attempt, index, start, end }) => ({ attempt, index, start, end }));
    const response: IncomingMessage = await this.endpoint.open(
      { address: holder, token },
      ROUTES.blocks,
      { slices, isWanted: types.map((type) => type !== undefined) },
      { signal: this.closing.signal, silence: HEARTBEAT_TIMEOUT },
    );
    try {
      const frames = new FrameReader(response, this);
      for (const piece of pieces) {
        const bytes = await frames.next();
        const block = bytes && { rowCount: piece.end - piece.start, bytes };
        if (!block || !isBlockSound(block, types))
          throw blocksUnavailable({
            holder,
            attempts: [piece.attempt],
            fault: 'gone',
            reason: 'a block is missing or damaged',
          });
        this.assertOpen();
        const isShared = block.bytes.buffer instanceof SharedArrayBuffer;
        fetched.set(piece, isShared ? block : spillBlock(this.owner, block, headerSizeOf(types.length)));
      }
      await frames.finish();
    } finally {
      response.destroy();
    }
  }
}
