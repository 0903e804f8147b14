import { type Attribute, idsOf } from '../../../catalyst/expressions/expression.ts';
import { predicate } from '../../../catalyst/expressions/predicates.ts';
import type { JoinOp } from '../../../catalyst/planner/physical-plan.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { Region } from '../../../core/memory/arena.ts';
import { Int } from '../../../core/types.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
import { Chunk, Selector } from '../../vectors/chunk.ts';
import { RowBuffer } from '../../vectors/row-buffer.ts';
import { flatVector } from '../../vectors/vector.ts';
import { RowFilter } from '../filter/row-filter.ts';
import { conditionTest, type RowTest } from '../filter/row-test.ts';
import { BuildColumns } from './build-columns.ts';
import { HashMatcher } from './hash-matcher.ts';
import { MatchFlags } from './match-flags.ts';
import { type Matcher, NestedLoopMatcher, type PairLists } from './matcher.ts';
import { MergeMatcher } from './merge-matcher.ts';
import { RangeMatcher } from './range-matcher.ts';

/** A column of every chunk of pairs. After a filter, its `rows` say which pairs are left. */
const PAIR_NUMBER: Attribute = { kind: 'column', id: -1, name: 'pair', type: Int, nullable: false };

function matcherFor(op: JoinOp, context: TaskContext): Matcher {
  if (op.keys.length === 0) return op.range ? new RangeMatcher(context, op.range) : new NestedLoopMatcher();
  const needed = op.givesPairs || op.residual.length > 0 ? 'all' : op.keepsBuild ? 'byBuild' : 'byProbe';
  return new (op.isMerge ? MergeMatcher : HashMatcher)(context, op.keys, needed);
}

/** Every type of join, by any method. No value is copied: the build side's columns become dictionaries. */
export class Joiner {
  /** The build side. */
  readonly rows: RowBuffer;
  private readonly columns: BuildColumns;
  private readonly matcher: Matcher;
  private readonly residual: RowFilter | undefined;
  readonly probeFlags: MatchFlags | undefined;
  private readonly buildFlags: MatchFlags | undefined;
  /** For NOT IN, finds the probe rows whose key is NULL. */
  private readonly nullKeys: RowTest | undefined;
  private readonly selector: Selector;
  private readonly probeRows: Region;
  private readonly buildRows: Region;
  private readonly spare: Region;
  private readonly op: JoinOp;
  private build = new Chunk(0, () => flatVector('null', 0));

  constructor(
    { op, children: [probe, build] }: StageNode<JoinOp>,
    private readonly context: TaskContext,
  ) {
    const { arena } = context;
    this.op = op;
    this.rows = new RowBuffer(context, build.output);
    this.columns = new BuildColumns(context);
    this.matcher = matcherFor(op, context);
    this.residual = op.residual.length > 0 ? new RowFilter(context, op.residual) : undefined;
    this.probeFlags = op.keepsProbe && new MatchFlags(arena, op.keepsProbe, idsOf(probe.output), op.mark);
    this.buildFlags = op.keepsBuild && new MatchFlags(arena, op.keepsBuild, idsOf(build.output), op.mark);
    this.nullKeys =
      op.keys[0]?.nullMatches === 'everything'
        ? conditionTest(context, predicate('isnull', op.keys[0].probe))
        : undefined;
    this.selector = new Selector(arena);
    [this.probeRows, this.buildRows, this.spare] = [0, 1, 2].map(() => new Region(arena));
  }

  /** Readies `rows` to be probed. */
  async index(): Promise<void> {
    this.build = this.rows.toChunk();
    this.columns.reset(this.build.count);
    if (this.build.count > 0) await this.matcher.load(this.build);
  }

  /** With `noteMatches`, the build side is one of several, so no probe row is given on its own. */
  async *probe(chunks: AsyncIterable<Chunk>, noteMatches?: (chunk: Chunk) => void): AsyncGenerator<Chunk> {
    const { op, context, build, probeFlags, buildFlags } = this;
    if (build.count === 0 && op.keepsProbe !== 'unmatched' && op.keepsProbe !== 'marked') return;
    buildFlags?.reset(build.count);
    for await (const chunk of chunks) {
      const capacity = Math.max(context.batchSize, chunk.count);
      const lists: PairLists = {
        probeRows: this.probeRows.reserve(4 * capacity),
        buildRows: this.buildRows.reserve(4 * capacity),
        capacity,
      };
      this.resetProbeFlags(chunk);
      for (const count of build.count > 0 ? this.matcher.match(chunk, lists) : []) {
        const pairs = this.accept(chunk, lists, count);
        if (op.givesPairs && pairs.count > 0) yield pairs;
        if (context.shouldPause) await context.pause();
      }
      noteMatches?.(chunk);
      const alone = noteMatches ? undefined : probeFlags?.keptOf(chunk);
      if (alone?.count) yield alone;
    }
    let first = 0;
    for (const slice of buildFlags ? build.slices(context.batchSize) : []) {
      const alone = buildFlags?.keptOf(slice, first);
      if (alone?.count) yield alone;
      first += slice.count;
    }
  }

  /** For NOT IN, a NULL on either side matches every row of the other. */
  private resetProbeFlags(chunk: Chunk): void {
    const nullKeys = this.build.count > 0 ? this.nullKeys : undefined;
    this.probeFlags?.reset(chunk.count, nullKeys !== undefined && this.build.column(this.op.keys[0].build).valid !== 0);
    if (nullKeys) this.probeFlags?.set(this.spare.reserve(4 * chunk.count), nullKeys.select(chunk, this.spare.address));
  }

  /** The pairs that pass the residual condition, whose rows are flagged as matched. */
  private accept(chunk: Chunk, { probeRows, buildRows }: PairLists, count: number): Chunk {
    const { rows, build, columns } = this;
    columns.countPairs(count);
    const probe =
      this.matcher.isOneToOne && count === chunk.count ? chunk : this.selector.select(chunk, probeRows, count);
    const all = new Chunk(count, (column) => {
      if (column === PAIR_NUMBER) return flatVector('i32', 0);
      return rows.has(column) ? columns.vector(build, column, buildRows) : probe.column(column);
    });
    const pairs = this.residual?.apply(all) ?? all;
    this.flag(this.probeFlags, probeRows, pairs);
    this.flag(this.buildFlags, buildRows, pairs);
    return pairs;
  }

  private flag(flags: MatchFlags | undefined, sideRows: number, pairs: Chunk): void {
    if (!flags) return;
    const left = pairs.column(PAIR_NUMBER).rows;
    if (left !== 0) rowsKernels().gatherRows(this.spare.reserve(4 * pairs.count), sideRows, left, pairs.count);
    flags.set(left === 0 ? sideRows : this.spare.address, pairs.count);
  }
}
