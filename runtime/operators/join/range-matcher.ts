import { define, type Expression } from '../../../catalyst/expressions/expression.ts';
import { rankOf, sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import type { Bound, JoinRange } from '../../../catalyst/planner/join-range.ts';
import { intervalsKernels } from '../../../core/kernels/generated/intervals.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { Region } from '../../../core/memory/arena.ts';
import { STORAGE_BOUNDS } from '../../../core/storage.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import { type Chunk, Selector } from '../../vectors/chunk.ts';
import { ChunkKernel, type Workspace } from '../../vectors/chunk-kernel.ts';
import { ColumnBuffer } from '../../vectors/column-buffer.ts';
import { KeySorter } from '../../vectors/key-sorter.ts';
import { Projector } from '../../vectors/projector.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import type { Matcher, PairLists } from './matcher.ts';

/** Gives a function that lists the ranks of a chunk's rows, and gives their address. */
function ranker(workspace: Workspace, expression: Expression, nullRank: 'min' | 'max'): (chunk: Chunk) => number {
  const ranks = new Region(workspace.arena);
  const kernel = new ChunkKernel<number>(workspace, {
    name: `rank ${nullRank}`,
    expressions: [expression],
    build({ g, bind, forEachRow }): undefined {
      const out = bind(I32, (address) => address);
      forEachRow((row, index) => {
        const value = row.evaluate(expression);
        const rank = value.isNull?.choose(g.i64(STORAGE_BOUNDS.i64[nullRank]), rankOf(value)) ?? rankOf(value);
        g.store('i64', elementAddress(out, index, 8), rank);
      });
    },
  });
  return (chunk) => {
    kernel.run(chunk, ranks.reserve(8 * chunk.count));
    return ranks.address;
  };
}

/** One end of the run of sorted build rows that each probe row can match. NULLs rank where they match least. */
class RunEnd {
  private readonly rankBuild: (chunk: Chunk) => number;
  private readonly rankProbe: (chunk: Chunk) => number;
  private sorted = 0;
  private size = 0;

  constructor(
    workspace: Workspace,
    { probe, build }: Bound,
    private readonly isLow: boolean,
  ) {
    this.rankBuild = ranker(workspace, build, isLow ? 'max' : 'min');
    this.rankProbe = ranker(workspace, probe, isLow ? 'min' : 'max');
  }

  load(sorted: Chunk): void {
    [this.sorted, this.size] = [this.rankBuild(sorted), sorted.count];
    intervalsKernels().runningMaximum(this.sorted, this.size);
  }

  find(probe: Chunk, out: number): void {
    intervalsKernels().countBelow(out, this.rankProbe(probe), probe.count, this.sorted, this.size, Number(this.isLow));
  }
}

/**
 * Sorts the build side by its low bound. A probe row's matches then end where that bound passes the row, and start no
 * earlier than the first high bound that reaches it. The join's condition decides on the pairs in between.
 */
export class RangeMatcher implements Matcher {
  readonly isOneToOne = false;
  private readonly low: RunEnd | undefined;
  private readonly high: RunEnd | undefined;
  private readonly addKey: Projector;
  private readonly keys: ColumnBuffer;
  private readonly sorter: KeySorter;
  private readonly selector: Selector;
  private readonly runs: Region;
  private order = 0;

  constructor(
    private readonly workspace: Workspace,
    { low, high }: JoinRange,
  ) {
    const { arena } = workspace;
    this.low = low && new RunEnd(workspace, low, true);
    this.high = high && new RunEnd(workspace, high, false);
    const expression = ((low ?? high) as Bound).build;
    const key = define('sort_key', sortKeyOf([{ expression, descending: false, nullsFirst: !low }]));
    this.addKey = new Projector(workspace, [key]);
    this.keys = new ColumnBuffer(workspace, key.column);
    [this.sorter, this.selector, this.runs] = [new KeySorter(arena), new Selector(arena), new Region(arena)];
  }

  load(build: Chunk): void {
    this.keys.clear();
    this.keys.append(this.addKey.apply(build));
    this.order = this.sorter.sort(this.keys.vector, build.count);
    const sorted = this.selector.select(build, this.order, build.count);
    for (const end of [this.low, this.high]) end?.load(sorted);
  }

  *match(probe: Chunk, { probeRows, buildRows, capacity }: PairLists): Generator<number> {
    const { heap } = this.workspace.arena;
    const cursor = this.runs.reserveZeroed(4 + 8 * probe.count);
    const [starts, ends] = [cursor + 4, cursor + 4 + 4 * probe.count];
    this.high?.find(probe, starts);
    if (this.low) this.low.find(probe, ends);
    else rowsKernels().countRows(ends, this.keys.count, 0, probe.count);
    const { listPairs } = intervalsKernels();
    while (heap.view.getUint32(cursor, true) < probe.count) {
      const count = listPairs(probeRows, buildRows, capacity, cursor, starts, ends, probe.count, this.order);
      if (count > 0) yield count;
    }
  }
}
