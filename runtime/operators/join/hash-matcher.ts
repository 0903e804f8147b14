import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import type { KeyPair } from '../../../catalyst/planner/physical-plan.ts';
import { getOrCreate, nextPowerOfTwo } from '../../../core/collections.ts';
import { Region } from '../../../core/memory/arena.ts';
import type { Bounds } from '../../../core/storage.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { boundsFinder } from '../../vectors/bounds.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame } from '../../vectors/chunk-kernel.ts';
import { MAX_CACHED_ROWS } from '../prefetch.ts';
import { newSalt, randomBelow, SAMPLED_ROWS } from '../slot-hash.ts';
import {
  countMisses,
  findChains,
  findGaps,
  findInSequence,
  followChains,
  insertRows,
  MOST_MISSES,
  type TableShape,
  type TableState,
} from './hash-kernels.ts';
import type { Matcher, Needed, PairLists } from './matcher.ts';

/** A direct table may have this many slots for each row, or `SMALL_DIRECT_SLOTS` in all. */
const DIRECT_SLOTS_PER_ROW = 8;
const SMALL_DIRECT_SLOTS = 1 << 18;

/** A direct table of up to this many slots is in the processor's cache. */
const MAX_CACHED_SLOTS = 1 << 17;

const ROWS_PER_INSERT = 1 << 17;
const BYTES_PER_CLEAR = 1 << 20;

export class HashMatcher implements Matcher {
  isOneToOne = false;
  private isSequence = false;
  private shape: TableShape;
  private build: Chunk | undefined;
  private readonly state: TableState;
  private readonly heads: Region;
  private readonly next: Region;
  private readonly paired: Region;
  private readonly active: Region;
  private readonly kernels = new Map<string, ChunkKernel<TableState>>();
  private readonly findBounds: (build: Chunk) => Bounds | undefined;

  constructor(
    private readonly context: TaskContext,
    private readonly keys: readonly KeyPair[],
    needed: Needed,
  ) {
    const { arena } = context;
    this.shape = { keys, isDirect: false, isLarge: false, needed };
    [this.heads, this.next, this.paired, this.active] = [0, 1, 2, 3].map(() => new Region(arena));
    const mayBeDirect = keys.length === 1 && keys[0].nullMatches !== 'null';
    this.findBounds = mayBeDirect ? boundsFinder(context, keys[0].build) : () => undefined;
    const lists = { activeRows: 0, activeHeads: 0, activeCount: 0, probeRows: 0, buildRows: 0, capacity: 0 };
    this.state = {
      heads: 0,
      next: 0,
      paired: 0,
      first: 0n,
      slotCount: 0,
      salt: 0n,
      samples: arena.allocate(4 * SAMPLED_ROWS),
      firstRow: 0,
      ...lists,
      remainingAt: arena.allocate(4),
    };
  }

  async load(build: Chunk): Promise<void> {
    const { state, context } = this;
    const bounds = this.findBounds(build);
    const span = bounds ? Number(bounds.max - bounds.min) + 1 : Number.POSITIVE_INFINITY;
    const isDirect = span <= Math.max(DIRECT_SLOTS_PER_ROW * build.count, SMALL_DIRECT_SLOTS);
    this.shape = {
      ...this.shape,
      isDirect,
      isLarge: isDirect ? span > MAX_CACHED_SLOTS : build.count > MAX_CACHED_ROWS,
    };
    this.build = build;
    state.first = bounds?.min ?? 0n;
    state.slotCount = isDirect ? span : nextPowerOfTwo(2 * build.count);
    this.isSequence = span === build.count && this.kernel('findGaps', ['build'], findGaps).run(build, state) === 0;
    this.isOneToOne = this.isSequence;
    if (this.isSequence) return;

    state.heads = await this.clearedHeads(4 * (state.slotCount + 1));
    state.next = this.next.reserve(4 * (build.count + 1));
    if (this.shape.needed === 'byBuild') state.paired = this.paired.reserveZeroed(build.count);

    const insert = this.kernel('insert', ['build'], insertRows);
    let hasChains = false;
    for (const [i, slice] of [...[...build.slices(ROWS_PER_INSERT)].entries()].reverse()) {
      state.firstRow = i * ROWS_PER_INSERT;
      if (insert.run(slice, state) !== 0) hasChains = true;
      if (context.shouldPause) await context.pause();
    }
    this.isOneToOne = isDirect && (!hasChains || this.shape.needed === 'byProbe');
  }

  *match(probe: Chunk, { probeRows, buildRows, capacity }: PairLists): Generator<number> {
    const { state, keys } = this;
    if (this.isOneToOne) {
      [state.activeRows, state.activeHeads] = [probeRows, buildRows];
      const lookUp = this.isSequence
        ? this.kernel('findInSequence', ['probe'], findInSequence)
        : this.kernel('lookUp', ['probe'], (frame, shape) => findChains(frame, shape, 1));
      const count = lookUp.run(probe, state);
      if (count > 0) yield count;
      return;
    }
    const listSize = 4 * (probe.count + 1);
    state.activeRows = this.active.reserve(2 * listSize);
    state.activeHeads = state.activeRows + listSize;
    [state.probeRows, state.buildRows, state.capacity] = [probeRows, buildRows, capacity];
    state.activeCount = this.kernel('findChains', ['probe'], (frame, shape) => findChains(frame, shape, 0)).run(
      probe,
      state,
    );
    if (state.activeCount === 0) return;

    const sideOf = ({ id }: Attribute): Chunk =>
      keys.some((key) => key.probe.id === id) ? probe : (this.build as Chunk);
    const sides = new Chunk(0, (column) => sideOf(column).column(column));
    if (this.isColliding(sides)) {
      this.salt();
      return yield* this.match(probe, { probeRows, buildRows, capacity });
    }
    const follow = this.kernel('followChains', ['probe', 'build'], followChains).prepare(sides);
    while (state.activeCount > 0) {
      const count = follow.run(state);
      state.activeCount = this.context.arena.heap.view.getUint32(state.remainingAt, true);
      if (count > 0) yield count;
    }
  }

  /** A long chain may be one key's, so its keys are compared too. */
  private isColliding(sides: Chunk): boolean {
    const { state, shape } = this;
    if (shape.isDirect || shape.isSalted) return false;
    const { view } = this.context.arena.heap;
    let steps = 0;
    for (let sample = 0; sample < SAMPLED_ROWS; sample++) {
      const position = randomBelow(state.activeCount);
      view.setUint32(state.samples + 4 * sample, position, true);
      let row = view.getUint32(state.activeHeads + 4 * position, true);
      for (; row !== 0 && steps < MOST_MISSES; steps++) row = view.getUint32(state.next + 4 * row, true);
    }
    if (steps < MOST_MISSES) return false;
    return this.kernel('countMisses', ['probe', 'build'], countMisses).run(sides, state) >= MOST_MISSES;
  }

  /** The system maps fresh memory page by page as it is written, which takes long enough to need pauses. */
  private async clearedHeads(size: number): Promise<number> {
    const { context } = this;
    const address = this.heads.reserve(size);
    for (let done = 0; done < size; done += BYTES_PER_CLEAR) {
      context.arena.heap.fill(address + done, Math.min(BYTES_PER_CLEAR, size - done), 0);
      if (context.shouldPause) await context.pause();
    }
    return address;
  }

  private salt(): void {
    const { state } = this;
    this.shape = { ...this.shape, isSalted: true };
    [state.salt, state.firstRow] = [newSalt(), 0];
    this.heads.reserveZeroed(4 * (state.slotCount + 1));
    this.kernel('insert', ['build'], insertRows).run(this.build as Chunk, state);
  }

  private kernel(
    name: string,
    sides: readonly ('probe' | 'build')[],
    build: (frame: Frame<TableState>, shape: TableShape) => ReturnType<typeof insertRows>,
  ): ChunkKernel<TableState> {
    const { shape, keys } = this;
    return getOrCreate(this.kernels, `${name} ${shape.isDirect} ${shape.isLarge} ${shape.isSalted}`, () => {
      const expressions = sides.flatMap((side) => keys.map((key) => key[side]));
      const variant = `${shape.isDirect} ${shape.isLarge} ${shape.isSalted} ${shape.needed} ${keys.map((key) => key.nullMatches)}`;
      return new ChunkKernel(this.context, {
        name: `${name} ${variant}`,
        expressions,
        build: (frame) => build(frame, shape),
      });
    });
  }
}
