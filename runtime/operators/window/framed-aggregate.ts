/**
 * An aggregate over each row's frame, made of the same `Fold` that GROUP BY uses. A frame that starts where the one
 * before it did carries on from that one's state. Any other is put together from left to right: from single rows at
 * its ends, and between them from the nodes of a segment tree, so that it takes O(log n) steps however long it is.
 */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { CallSite } from '../../../catalyst/codegen/call-site.ts';
import type { SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import { type Attribute, type FramedCall, inputsOf } from '../../../catalyst/expressions/expression.ts';
import type { WindowFrame } from '../../../catalyst/expressions/frames.ts';
import type { Fold } from '../../../catalyst/functions/definition.ts';
import { aggregateFunction } from '../../../catalyst/functions/registry.ts';
import type { Position } from '../../../catalyst/functions/window/view.ts';
import { Region } from '../../../core/memory/arena.ts';
import { Scratch } from '../../../core/memory/scratch.ts';
import { typeName } from '../../../core/types.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address } from '../../../core/wasm/staged.ts';
import { ChunkKernel, type Frame, type Workspace } from '../../vectors/chunk-kernel.ts';
import type { Vector } from '../../vectors/vector.ts';
import { foldRow } from '../aggregate/fold-kernel.ts';
import { GroupLayout } from '../aggregate/group-layout.ts';
import { FrameFinder } from './frame-finder.ts';
import { type Batch, forEachInBatch, Runs } from './runs.ts';
import type { Segments, SortedRows, WindowEvaluator } from './sorted-rows.ts';

/** A leaf of the tree holds 2 to this power of rows, and a node of level `n` holds 2 to the `n`. */
const LEAF_LEVEL = 3;
const LEAF_ROWS = 1 << LEAF_LEVEL;

/** The running state is followed by the start and the end of the rows that it holds. */
const RANGE_SIZE = 8;

function needsTree({ start, end }: WindowFrame): boolean {
  if (start.kind === 'unbounded') return false;
  return start.kind !== 'rows' || end.kind !== 'rows' || end.offset - start.offset > 2 * LEAF_ROWS;
}

interface Args {
  readonly sorted: SortedRows;
  readonly batch: Batch;
  readonly owner: FramedAggregate;
  /** Where the byte strings of the states go. */
  readonly strings: Scratch;
  readonly segment?: number;
}

/** What generated code does with states, each of which is an entry of `layout`. */
interface States {
  clear(entry: Address): void;
  addRow(entry: Address, row: Position): void;
  addState(entry: Address, other: Address): void;
  /** The node for the rows from `first` on. Nodes lie in the order of an in-order walk. */
  node(first: Position, level: Position): Address;
}

export class FramedAggregate implements WindowEvaluator {
  readonly prepare: WindowEvaluator['prepare'];
  readonly summarize: WindowEvaluator['summarize'];
  /** For excerpts: a spare state, and then the state of each segment. */
  private readonly summaries: Region;
  private readonly layout: GroupLayout;
  private readonly tree: Region;
  private readonly running: Region;
  private readonly results: Region;
  private readonly treeStrings: Scratch;
  private readonly resultStrings: Scratch;
  private readonly folder: ChunkKernel<Args>;

  constructor(
    private readonly workspace: Workspace,
    private readonly call: FramedCall,
    private readonly state: readonly Attribute[],
    private readonly frames: FrameFinder,
    takesExcerpts: boolean,
  ) {
    const { arena } = workspace;
    this.layout = new GroupLayout([], state);
    [this.tree, this.running, this.results, this.summaries] = [0, 1, 2, 3].map(() => new Region(arena));
    [this.treeStrings, this.resultStrings] = [new Scratch(arena), new Scratch(arena)];
    const hasTree = needsTree(call.frame);
    const kernel = (name: string, build: (frame: Frame<Args>) => undefined): ChunkKernel<Args> =>
      new ChunkKernel(workspace, {
        name: `${name} ${call.name} ${call.args.length} ${typeName(call.type)} ${this.layout.shape} ${hasTree}`,
        expressions: inputsOf(call),
        build,
      });
    const overhangs = takesExcerpts && !(call.frame.start.kind === 'rows' && call.frame.end.kind === 'rows');
    const name = overhangs ? `fold_excerpts ${call.frame.start.kind} ${call.frame.end.kind}` : 'fold_frames';
    this.folder = kernel(name, (frame) => this.buildFrames(frame, hasTree, overhangs));
    if (overhangs) {
      const summarizer = kernel('summarize', (frame) => this.buildSummary(frame));
      const strings = new Scratch(arena);
      this.summarize = (sorted, segment) => {
        const { width } = this.layout;
        this.summaries.reserve((segment + 2) * width, segment > 0 ? (segment + 1) * width : 0);
        this.resultStrings.reset();
        summarizer.run(sorted.rows, {
          sorted,
          batch: { first: 0, count: sorted.rows.count },
          owner: this,
          strings,
          segment,
        });
      };
    }
    if (!hasTree) return;
    const planter = kernel('segment_tree', (frame) => this.buildTree(frame));
    this.prepare = (sorted, batch) => {
      if (batch.first === 0) this.treeStrings.reset();
      this.tree.reserve(2 * Math.ceil(sorted.rows.count / LEAF_ROWS) * this.layout.width);
      planter.run(sorted.rows, { sorted, batch, owner: this, strings: this.treeStrings });
    };
  }

  evaluate(sorted: SortedRows, batch: Batch): Vector[] {
    const { layout, resultStrings } = this;
    // Only a state that goes on from the start of its partition is worth keeping between batches.
    if (batch.first === (sorted.excerpt?.first ?? 0) || this.call.frame.start.kind !== 'unbounded') {
      this.running.reserveZeroed(layout.width + RANGE_SIZE);
      resultStrings.reset();
    }
    this.frames.find(sorted, batch);
    const results = this.results.reserve(batch.count * layout.width);
    this.folder.run(sorted.rows, { sorted, batch, owner: this, strings: resultStrings });
    return this.state.map((column) => layout.vector(column, results));
  }

  private statesIn(
    { g, bind, allocator, rowAt }: Frame<Args>,
    stringsOf = (args: Args): Scratch => args.strings,
  ): States {
    const { call, layout, state } = this;
    const fold = aggregateFunction(call.name).fold as Fold;
    const zone = TimeZone.of(this.workspace.timeZone);
    const shape = { type: call.type, argTypes: call.args.map(({ type }) => type), constants: [], zone };
    const siteFor = (args: readonly SqlValue[]): CallSite => new CallSite(shape, allocator, args, undefined);
    const strings = new Allocator(bind(I32, (args) => stringsOf(args).handle));
    const slotsOf = (entry: Address) => state.map((column) => layout.slot(column, entry, strings));
    const tree = bind(I32, ({ owner }) => owner.tree.address);
    return {
      clear(entry) {
        for (let offset = 0; offset < layout.width; offset += 8) g.store('i64', entry, 0, offset);
      },
      addRow: (entry, row) => foldRow(g, call, rowAt(row), (args) => fold.update(siteFor(args), slotsOf(entry))),
      addState: (entry, other) =>
        fold.merge(siteFor(state.map((column) => layout.read(column, other))), slotsOf(entry)),
      node: (first, level) => tree.add(first.shl(1).add(g.i32(1).shl(level)).shrU(LEAF_LEVEL).sub(1).mul(layout.width)),
    };
  }

  /** Makes each node when its last row is reached, unless it reaches into another partition. */
  private buildTree(frame: Frame<Args>): undefined {
    const { g } = frame;
    const states = this.statesIn(frame);
    const partitions = Runs.staged(frame, ({ sorted }) => sorted.partitions);
    forEachInBatch(frame, (row) => {
      const end = row.add(1);
      const level = g.variable(g.i32(LEAF_LEVEL));
      const highest = end.countBits('ctz').min(log2(end.sub(partitions.spanOf(row).start)));
      g.while(
        () => level.le(highest),
        () => {
          const size = g.i32(1).shl(level);
          const first = end.sub(size);
          const node = states.node(first, level);
          states.clear(node);
          g.if(
            level.eq(LEAF_LEVEL),
            () => g.repeat(size, (i) => states.addRow(node, first.add(i))),
            () =>
              g.repeat(g.i32(2), (i) =>
                states.addState(node, states.node(first.add(size.shrU(1).mul(i)), level.sub(1))),
              ),
          );
          level.increment();
        },
      );
    });
  }

  /** Rows go through the spare state, so that the strings which they replace in it are not kept with the summary. */
  private buildSummary(frame: Frame<Args>): undefined {
    const [lasting, passing] = [this.statesIn(frame), this.statesIn(frame, ({ owner }) => owner.resultStrings)];
    const spare = frame.bind(I32, ({ owner }) => owner.summaries.address);
    const summary = frame.bind(I32, ({ owner, segment = 0 }) => owner.summaryAt(segment));
    passing.clear(spare);
    forEachInBatch(frame, (row) => passing.addRow(spare, row));
    lasting.clear(summary);
    lasting.addState(summary, spare);
  }

  private summaryAt(segment: number): number {
    return this.summaries.address + (segment + 1) * this.layout.width;
  }

  /** Adds to `entry` the segments that frames reach beyond one side of the excerpt. */
  private addOverhang({ g, bind }: Frame<Args>, states: States, entry: Address, side: 'before' | 'after'): void {
    const { kind } = this.call.frame[side === 'before' ? 'start' : 'end'];
    const segmentsOf = ({ sorted }: Args): Segments =>
      sorted.excerpt?.[kind === 'peers' ? 'peers' : 'partition'][side] ?? [0, 0];
    const first = bind(I32, (args) => args.owner.summaryAt(segmentsOf(args)[0]));
    g.repeat(
      bind(I32, (args) => segmentsOf(args)[1] - segmentsOf(args)[0]),
      (i) => states.addState(entry, first.add(i.mul(this.layout.width))),
    );
  }

  private buildFrames(frame: Frame<Args>, hasTree: boolean, overhangs: boolean): undefined {
    const { g, bind } = frame;
    const { width } = this.layout;
    const states = this.statesIn(frame);
    const frameAt = FrameFinder.staged(frame, ({ owner }) => owner.frames);
    const running = bind(I32, ({ owner }) => owner.running.address);
    const results = bind(I32, ({ owner }) => owner.results.address);
    const [from, next] = [width, width + 4].map((offset) => g.variable(g.load('i32', running, offset)));
    const addNextRow = (): void => {
      states.addRow(running, next);
      next.increment();
    };
    const addMostRows = (end: Position): void => {
      const level = next.countBits('ctz').min(log2(end.sub(next)));
      g.if(level.lt(LEAF_LEVEL), addNextRow, () => {
        states.addState(running, states.node(next, level));
        next.increment(g.i32(1).shl(level));
      });
    };
    const after = overhangs ? bind(I32, ({ owner }) => owner.summaries.address) : undefined;
    if (after) {
      states.clear(after);
      this.addOverhang(frame, states, after, 'after');
    }
    forEachInBatch(frame, (_, index) => {
      const { start, end: wholeEnd } = frameAt(index);
      const end = after ? wholeEnd.min(frame.count) : wholeEnd;
      g.if(start.ne(from).or(end.lt(next)), () => {
        states.clear(running);
        from.set(start);
        next.set(after ? start.max(0) : start);
        if (after) g.if(start.lt(0), () => this.addOverhang(frame, states, running, 'before'));
      });
      g.while(
        () => next.lt(end),
        () => (hasTree ? addMostRows(end) : addNextRow()),
      );
      const result = results.add(index.mul(width));
      for (let offset = 0; offset < width; offset += 8) g.store('i64', result, g.load('i64', running, offset), offset);
      if (after)
        g.if(wholeEnd.gt(end), () => {
          states.clear(result);
          for (const part of [running, after]) states.addState(result, part);
        });
    });
    g.store('i32', running, from, width);
    g.store('i32', running, next, width + 4);
  }
}

/** Rounded down. */
const log2 = (count: Position): Position => count.countBits('clz').xor(31);
