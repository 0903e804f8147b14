import { less, notDistinct } from '../../../catalyst/codegen/compare.ts';
import { anyFlag, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import type { KeyPair } from '../../../catalyst/planner/physical-plan.ts';
import { mergingKernels } from '../../../core/kernels/generated/merging.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { Region } from '../../../core/memory/arena.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame, type StagedRow } from '../../vectors/chunk-kernel.ts';
import { isContiguous, simdWidth, type Vector, withRows } from '../../vectors/vector.ts';
import { positionTable } from '../filter/row-mask.ts';
import type { Matcher, Needed, PairLists } from './matcher.ts';

/** Where the merge stands between runs of its kernel: three u32s at `cursor`, of which `mergeKeys` knows two. */
const [PROBE_ROW, RUN_START, CANDIDATE] = [0, 4, 8];
const CURSOR_SIZE = 12;

interface MergeState extends PairLists {
  readonly cursor: number;
  readonly probeCount: number;
  readonly buildCount: number;
  /** The pairs that the lists already hold. */
  readonly listed: number;
}

/** For values that differ. NULL is the least. */
function sortsAfter(a: SqlValue, b: SqlValue): Flag {
  const greater = less(a.type, b.payload, a.payload);
  const orNull = b.isNull ? greater.or(b.isNull) : greater;
  return a.isNull ? orNull.and(a.isNull.not()) : orNull;
}

const haveSame = (keys: readonly KeyPair[], side: 'probe' | 'build', a: StagedRow, b: StagedRow): Flag =>
  keys.map((key) => notDistinct(a.evaluate(key[side]), b.evaluate(key[side]))).reduce((all, same) => all.and(same));

/** Lists pairs until the probe rows end or the lists are full, and gives their number. */
function merge(
  { g, bind, rowAt }: Frame<MergeState>,
  keys: readonly KeyPair[],
  isOneToOne: boolean,
): { result: Staged<I32> } {
  const [cursor, probeCount, buildCount, probeRows, buildRows, capacity, listed] = (
    ['cursor', 'probeCount', 'buildCount', 'probeRows', 'buildRows', 'capacity', 'listed'] as const
  ).map((name) => bind(I32, (state) => state[name]));
  // `runStart` is the first build row that does not sort before the probe row.
  const [probeRow, runStart, candidate] = [PROBE_ROW, RUN_START, CANDIDATE].map((at) =>
    g.variable(g.load('i32', cursor, at)),
  );
  const found = g.variable(listed);
  g.while(
    () => probeRow.ltU(probeCount).and(found.ltU(capacity)),
    () =>
      g.block((nextCandidate) => {
        g.block((nextProbeRow) => {
          nextProbeRow.jumpIf(candidate.eq(buildCount));
          const [probe, build] = [rowAt(probeRow), rowAt(candidate)];
          const nulls = keys.map((key) => {
            const [ours, theirs] = [probe.evaluate(key.probe), build.evaluate(key.build)];
            g.if(notDistinct(ours, theirs).not(), () => {
              nextProbeRow.jumpIf(sortsAfter(ours, theirs).not());
              candidate.increment();
              runStart.set(candidate);
              nextCandidate.jump();
            });
            return key.nullMatches === 'null' ? undefined : ours.isNull;
          });
          const isUnmatchable = anyFlag(nulls);
          if (isUnmatchable) nextProbeRow.jumpIf(isUnmatchable);
          g.store('i32', probeRows.add(found.shl(2)), probeRow);
          g.store('i32', buildRows.add(found.shl(2)), candidate);
          found.increment();
          if (isOneToOne) {
            // Moving on here, without a branch, spares a mispredicted one for each key.
            const next = rowAt(probeRow.add(probeRow.add(1).ltU(probeCount)));
            runStart.increment(haveSame(keys, 'probe', probe, next).not());
          } else {
            candidate.increment();
            nextCandidate.jump();
          }
        });
        probeRow.increment();
        candidate.set(runStart);
      }),
  );
  g.store('i32', cursor, probeRow, PROBE_ROW);
  g.store('i32', cursor, runStart, RUN_START);
  g.store('i32', cursor, candidate, CANDIDATE);
  return { result: found };
}

/** Gives 0 unless two neighbouring build rows have the same keys. */
function findRepeats({ g, count, rowAt }: Frame<undefined>, keys: readonly KeyPair[]): { result: Staged<I32> } {
  const repeats = g.variable(g.i32(0));
  g.repeat(count.sub(1), (index) =>
    repeats.set(repeats.or(haveSame(keys, 'build', rowAt(index), rowAt(index.add(1))))),
  );
  return { result: repeats };
}

/** Walks two sides that both ascend by their keys, NULLs first. Pairs come in the order of the probe side. */
export class MergeMatcher implements Matcher {
  isOneToOne = false;
  private build: Chunk | undefined;
  /** The address of the build side's keys, if SIMD can merge them. */
  private buildWords: number | undefined;
  private readonly cursor: number;
  private readonly probeKeys: Region;
  private readonly general: ChunkKernel<MergeState>;
  private readonly oneToOne: ChunkKernel<MergeState>;
  private readonly repeats: ChunkKernel<undefined>;

  constructor(
    private readonly context: TaskContext,
    private readonly keys: readonly KeyPair[],
    private readonly needed: Needed,
  ) {
    this.cursor = context.arena.allocate(CURSOR_SIZE);
    this.probeKeys = new Region(context.arena);
    [this.general, this.oneToOne] = [false, true].map(
      (isOneToOne) =>
        new ChunkKernel<MergeState>(context, {
          name: `merge ${isOneToOne} ${keys.map((key) => key.nullMatches)}`,
          expressions: keys.flatMap((key) => [key.probe, key.build]),
          build: (frame) => merge(frame, keys, isOneToOne),
        }),
    );
    this.repeats = new ChunkKernel(context, {
      name: 'findRepeats',
      expressions: keys.map((key) => key.build),
      build: (frame) => findRepeats(frame, keys),
    });
  }

  load(build: Chunk): void {
    this.build = build;
    this.buildWords = this.wordsIn(build, 'build')?.data;
    this.isOneToOne = this.needed === 'byProbe' || !this.hasRepeats(build);
    this.context.arena.heap.fill(this.cursor, CURSOR_SIZE, 0);
  }

  *match(probe: Chunk, lists: PairLists): Generator<number> {
    const { cursor, keys } = this;
    const { heap } = this.context.arena;
    const build = this.build as Chunk;
    const sideOf = ({ id }: Attribute): Chunk => (keys.some((key) => key.probe.id === id) ? probe : build);
    const kernel = this.isOneToOne ? this.oneToOne : this.general;
    const { run } = kernel.prepare(new Chunk(0, (column) => sideOf(column).column(column)));
    heap.view.setUint32(cursor + PROBE_ROW, 0, true);
    const listed = this.mergeWords(probe, build, lists);
    const state = { ...lists, cursor, probeCount: probe.count, buildCount: build.count, listed };
    do {
      const count = run(state);
      state.listed = 0;
      if (count > 0) yield count;
    } while (heap.view.getUint32(cursor + PROBE_ROW, true) < probe.count);
  }

  /** The key of a side, if there is only one, and it is in 32 bits with no NULLs. */
  private wordsIn(chunk: Chunk, side: 'probe' | 'build'): Vector | undefined {
    const vector = this.keys.length === 1 ? chunk.column(this.keys[0][side]) : undefined;
    return vector?.valid === 0 && simdWidth(withRows(vector, 0)) === 4 ? vector : undefined;
  }

  private hasRepeats(build: Chunk): boolean {
    const { buildWords } = this;
    return (
      (buildWords ? mergingKernels().hasRepeatedKey(buildWords, build.count) : this.repeats.run(build, undefined)) !== 0
    );
  }

  /** Where a row has one match at most, SIMD lists all pairs but the last few. Gives their number. */
  private mergeWords(probe: Chunk, build: Chunk, { probeRows, buildRows }: PairLists): number {
    const { cursor, buildWords } = this;
    const ours = this.isOneToOne ? this.wordsIn(probe, 'probe') : undefined;
    if (!ours || !buildWords) return 0;
    const words = isContiguous(ours) ? ours.data : this.probeKeys.reserve(4 * probe.count);
    if (words !== ours.data) rowsKernels().gatherRows(words, ours.data, ours.rows, probe.count);
    const listed = mergingKernels().mergeKeys(
      probeRows,
      buildRows,
      words,
      probe.count,
      buildWords,
      build.count,
      cursor,
      positionTable(),
    );
    this.context.arena.heap.move(cursor + CANDIDATE, cursor + RUN_START, 4);
    return listed;
  }
}
