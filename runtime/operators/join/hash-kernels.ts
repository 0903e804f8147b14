/**
 * The loops of a hash join. The table is `heads`, with the first row of each slot, and `next`, with the row that
 * follows each in its chain; rows count from 1, and 0 is none. Probing goes in passes that have no branches, so the
 * processor overlaps their cache misses.
 */
import { equal, notDistinct } from '../../../catalyst/codegen/compare.ts';
import { anyFlag } from '../../../catalyst/codegen/sql-value.ts';
import type { Whole } from '../../../catalyst/codegen/whole.ts';
import type { KeyPair } from '../../../catalyst/planner/physical-plan.ts';
import { STORAGE_BOUNDS } from '../../../core/storage.ts';
import { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Address, Flag, Staged } from '../../../core/wasm/staged.ts';
import type { Frame, StagedRow } from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { forEachStrip, prefetchBytes, STRIP_ROWS } from '../prefetch.ts';
import { SAMPLED_ROWS, slotHash } from '../slot-hash.ts';
import type { Needed } from './matcher.ts';

export interface TableShape {
  readonly keys: readonly KeyPair[];
  /** The key is an integer in a small range, and is its own slot. So all the rows of a chain match. */
  readonly isDirect: boolean;
  /** The table is too large for the processor's cache. */
  readonly isLarge: boolean;
  readonly needed: Needed;
  /** Keys have collided too often under the plain hash. */
  readonly isSalted?: boolean;
}

export interface TableState {
  heads: number;
  next: number;
  /** If one pair for each build row is needed, a byte for each that says whether it has been in one. */
  paired: number;
  /** For a direct table, the least key, and the number of slots; one more follows them and stays empty. */
  first: bigint;
  slotCount: number;
  salt: bigint;
  /** The probe rows that have candidates left, and the next candidate of each. */
  activeRows: number;
  activeHeads: number;
  activeCount: number;
  /** Some positions in those lists. */
  samples: number;
  /** The row at which the kernel's chunk starts, in the build side. */
  firstRow: number;
  probeRows: number;
  buildRows: number;
  capacity: number;
  /** Where `followChains` leaves the number of rows that are still active. */
  remainingAt: number;
}

type JoinFrame = Frame<TableState>;

/** The address of a row's slot, and whether its key can match nothing. */
function slotFinder(
  { bind }: JoinFrame,
  { keys, isDirect, isSalted }: TableShape,
  side: 'probe' | 'build',
): (row: StagedRow) => { head: Address; isUnmatchable: Flag | undefined } {
  const heads = bind(I32, (table) => table.heads);
  const slotCount = bind(I32, (table) => table.slotCount);
  const first = bind(I64, (table) => table.first);
  const salt = isSalted ? bind(I64, (table) => table.salt) : undefined;
  return (row) => {
    const values = keys.map((key) => row.evaluate(key[side]));
    const isUnmatchable = anyFlag(values.map(({ isNull }, i) => (keys[i].nullMatches === 'null' ? undefined : isNull)));
    if (!isDirect)
      return { head: elementAddress(heads, slotHash(values, salt).and(slotCount.sub(1)), 4), isUnmatchable };
    const key = values[0].payload as Whole;
    const offset = key.low.sub(first);
    const slot = offset.ltU(slotCount.extendU()).choose(offset.wrap(), slotCount);
    return {
      head: elementAddress(heads, slot, 4),
      isUnmatchable: anyFlag([isUnmatchable, key.outside(STORAGE_BOUNDS.i64)]),
    };
  };
}

/** Gives a number other than 0 if any row joined a chain that already had one. */
export function insertRows(frame: JoinFrame, shape: TableShape): { result: Staged<I32> } {
  const { g, bind, count } = frame;
  const [next, firstRow] = [bind(I32, (table) => table.next), bind(I32, (table) => table.firstRow)];
  const findSlot = slotFinder(frame, shape, 'build');
  const chained = g.variable(g.i32(0));
  // Backwards, so that each chain is in row order.
  g.repeat(count, (step) => {
    const index = count.sub(step).sub(1);
    const { head, isUnmatchable } = findSlot(frame.rowAt(index));
    g.unless(isUnmatchable, () => {
      const [row, previous] = [firstRow.add(index).add(1), g.load('i32', head)];
      g.store('i32', elementAddress(next, row, 4), previous);
      g.store('i32', head, row);
      chained.set(chained.or(previous));
    });
  });
  return { result: chained };
}

/** Lists the probe rows whose slot has a chain, each with the chain's first row less `bias`, and gives their number. */
export function findChains(frame: JoinFrame, shape: TableShape, bias: 0 | 1): { result: Staged<I32> } {
  const { g, bind } = frame;
  const [rows, heads] = [bind(I32, (table) => table.activeRows), bind(I32, (table) => table.activeHeads)];
  const findSlot = slotFinder(frame, shape, 'probe');
  const size = g.variable(g.i32(0));
  const list = (index: Staged<I32>, head: Address, isUnmatchable?: Flag): void => {
    const first = g.load('i32', head);
    g.store('i32', rows.add(size), index);
    g.store('i32', heads.add(size), first.sub(bias));
    size.increment((isUnmatchable ? first.ne(0).and(isUnmatchable.not()) : first.ne(0)).shl(2));
  };
  if (!shape.isLarge) {
    frame.forEachRow((row, index) => {
      const { head, isUnmatchable } = findSlot(row);
      list(index, head, isUnmatchable);
    });
  } else {
    // Misses overlap far better in a loop of their own. It works in the part of `heads` that the list has not reached.
    const emptySlot = bind(I32, (table) => table.heads + 4 * table.slotCount);
    const noted = (index: Staged<I32>): Address => elementAddress(heads, index, 4);
    forEachStrip(frame.count, (forEachRow) => {
      forEachRow((index) => {
        const { head, isUnmatchable } = findSlot(frame.rowAt(index));
        const slot = isUnmatchable?.choose(emptySlot, head) ?? head;
        g.store('i32', noted(index), shape.isDirect ? g.load('i32', slot) : slot);
      });
      if (!shape.isDirect)
        forEachRow((index) => g.store('i32', noted(index), g.load('i32', g.load('i32', noted(index)))));
      forEachRow((index) => list(index, noted(index)));
    });
  }
  return { result: size.shrU(2) };
}

/** Gives 0 if the build side's keys count up from the least, one a row, as a table's own ids often do. */
export function findGaps({ g, bind, forEachRow }: JoinFrame, { keys }: TableShape): { result: Staged<I32> } {
  const first = bind(I64, (table) => table.first);
  const gaps = g.variable(g.i32(0));
  forEachRow((row, index) => {
    const { isNull, payload } = row.evaluate(keys[0].build);
    const isElsewhere = (payload as Whole).low.sub(first).ne(index.extendU());
    gaps.set(gaps.or(isElsewhere.or(isNull ?? 0)));
  });
  return { result: gaps };
}

/** For such keys, which are their own row numbers and need no table. It lists pairs as `findChains` does. */
export function findInSequence({ g, bind, forEachRow }: JoinFrame, { keys }: TableShape): { result: Staged<I32> } {
  const [probeRows, buildRows] = [bind(I32, (table) => table.activeRows), bind(I32, (table) => table.activeHeads)];
  const [first, rowCount] = [bind(I64, (table) => table.first), bind(I32, (table) => table.slotCount).extendU()];
  const size = g.variable(g.i32(0));
  forEachRow((row, index) => {
    const { isNull, payload } = row.evaluate(keys[0].probe);
    const key = payload as Whole;
    const buildRow = key.low.sub(first);
    g.store('i32', probeRows.add(size), index);
    g.store('i32', buildRows.add(size), buildRow.wrap());
    const isUnmatchable = anyFlag([isNull, key.outside(STORAGE_BOUNDS.i64)]);
    const isInside = buildRow.ltU(rowCount);
    size.increment((isUnmatchable ? isInside.and(isUnmatchable.not()) : isInside).shl(2));
  });
  return { result: size.shrU(2) };
}

function keysMatch({ keys }: TableShape, probe: StagedRow, build: StagedRow): Flag {
  return keys
    .map((key) => {
      const [ours, theirs] = [probe.evaluate(key.probe), build.evaluate(key.build)];
      return key.nullMatches === 'null' ? notDistinct(ours, theirs) : equal(ours.type, ours.payload, theirs.payload);
    })
    .reduce((a, b) => a.and(b));
}

/** How many rows of another key the sampled rows may pass in all. */
export const MOST_MISSES = 512;

/** Gives how many rows of another key are in the first steps of the chains of `samples`, which are active rows. */
export function countMisses({ g, bind, rowAt }: JoinFrame, shape: TableShape): { result: Staged<I32> } {
  const [next, rows, heads, samples] = (['next', 'activeRows', 'activeHeads', 'samples'] as const).map((name) =>
    bind(I32, (table) => table[name]),
  );
  const misses = g.variable(g.i32(0));
  g.repeat(g.i32(SAMPLED_ROWS), (sample) => {
    const position = g.load('i32', elementAddress(samples, sample, 4));
    const candidate = g.variable(g.load('i32', elementAddress(heads, position, 4)));
    const steps = g.variable(g.i32(0));
    g.while(
      () => candidate.ne(0).and(steps.lt(MOST_MISSES)),
      () => {
        const matches = keysMatch(
          shape,
          rowAt(g.load('i32', elementAddress(rows, position, 4))),
          rowAt(candidate.sub(1)),
        );
        misses.increment(matches.not());
        steps.increment(shape.needed === 'byProbe' ? matches.choose(g.i32(MOST_MISSES), 1) : 1);
        candidate.set(g.load('i32', elementAddress(next, candidate, 4)));
      },
    );
  });
  return { result: misses };
}

/** Steps the active rows along their chains until none is left or the output is full, and gives the number of pairs. */
export function followChains({ g, bind, rowAt }: JoinFrame, shape: TableShape): { result: Staged<I32> } {
  const field = (name: Exclude<keyof TableState, 'first' | 'salt'>): Staged<I32> => bind(I32, (table) => table[name]);
  const [next, rows, heads, probeRows, buildRows] = (
    ['next', 'activeRows', 'activeHeads', 'probeRows', 'buildRows'] as const
  ).map(field);
  const endsChain = (matches: Flag, buildRow: Staged<I32>): Flag | undefined => {
    if (shape.needed !== 'byBuild') return shape.needed === 'byProbe' ? matches : undefined;
    // Another row with this key was here first, and goes on to the rest of its matches.
    const flag = field('paired').add(buildRow);
    const wasPaired = g.load('u8', flag);
    g.store('u8', flag, wasPaired.or(matches));
    return wasPaired.and(matches);
  };
  // These count in bytes, four a position.
  const capacity = field('capacity').shl(2);
  const active = g.variable(field('activeCount').shl(2));
  const found = g.variable(g.i32(0));
  g.while(
    () => active.ne(0).and(found.ltU(capacity)),
    () => {
      // As many rows from the end of the list as are sure to have room for a match each.
      const end = g.variable(active);
      const room = capacity.sub(found);
      const at = g.variable(active.sub(active.min(shape.isLarge ? room.min(4 * STRIP_ROWS) : room)));
      active.set(at);
      if (shape.isLarge) {
        g.repeat(end.sub(at).shrU(2), (index) => {
          const candidate = g.load('i32', elementAddress(heads.add(at), index, 4));
          g.load('i32', elementAddress(next, candidate, 4));
          const row = rowAt(candidate.sub(1));
          if (!shape.isDirect) prefetchBytes(shape.keys.map((key) => row.evaluate(key.build)));
        });
      }
      g.while(
        () => at.ltU(end),
        () => {
          const [probeRow, candidate] = [g.load('i32', rows.add(at)), g.load('i32', heads.add(at))];
          const buildRow = candidate.sub(1);
          const matches = shape.isDirect ? g.i32(1) : keysMatch(shape, rowAt(probeRow), rowAt(buildRow));
          const isDone = endsChain(matches, buildRow);
          g.store('i32', probeRows.add(found), probeRow);
          g.store('i32', buildRows.add(found), buildRow);
          found.increment(matches.shl(2));
          const following = g.load('i32', elementAddress(next, candidate, 4));
          g.store('i32', rows.add(active), probeRow);
          g.store('i32', heads.add(active), following);
          active.increment((isDone ? following.ne(0).and(isDone.not()) : following.ne(0)).shl(2));
          at.increment(4);
        },
      );
    },
  );
  g.store('i32', field('remainingAt'), active.shrU(2));
  return { result: found.shrU(2) };
}
