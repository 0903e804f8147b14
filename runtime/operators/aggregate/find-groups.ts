/** The first pass of an aggregate over a chunk: it lists each row's entry, and makes those that are missing. */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { normalizeReal, notDistinct } from '../../../catalyst/codegen/compare.ts';
import { formOf, type Real, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { getOrCreate } from '../../../core/collections.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address, Staged, Variable } from '../../../core/wasm/staged.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import {
  ChunkKernel,
  type Frame,
  type KernelPlan,
  type StagedRow,
  type Workspace,
} from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { slotHash } from '../slot-hash.ts';
import { type GroupLayout, HASH_OFFSET, HEADER_SIZE, NEXT_OFFSET } from './group-layout.ts';
import type { GroupTable } from './group-table.ts';
import { buildGuess, codeSlotOf, type Guess, headOf } from './guess-groups.ts';

/** Search by hash; the same, noting the result under the keys' codes; or always make a new entry. */
type Method = 'hash' | 'codes' | 'append';

/** A guess that misses more than this share of a chunk's rows gives way to the other one. */
const MAX_MISSED_SHARE = 0.6;

const normalized = (key: SqlValue): SqlValue =>
  formOf(key.type) === 'real' ? { ...key, payload: normalizeReal(key.payload as Real) } : key;

class FinderBuilder {
  private readonly entries: Address;
  private readonly end: Variable<I32>;
  private readonly strings: Allocator;

  constructor(
    private readonly frame: Frame<GroupTable>,
    private readonly keys: readonly Attribute[],
    private readonly isRanged: readonly boolean[],
    private readonly layout: GroupLayout,
  ) {
    const { g, bind } = frame;
    this.entries = bind(I32, (table) => table.entries.address);
    this.end = g.variable(bind(I32, (table) => table.end));
    this.strings = new Allocator(bind(I32, (table) => table.strings.handle));
  }

  /** Settles the rows in `table.missed`, or with `append` all rows. The kernel gives the table's new `end`. */
  build(method: Method): { result: Staged<I32> } {
    const { g, bind, forEachRow, rowAt } = this.frame;
    const [found, missed] = [bind(I32, (table) => table.found.address), bind(I32, (table) => table.missed.address)];
    const settle = (index: Staged<I32>, offset: Staged<I32>): void =>
      g.store('i32', elementAddress(found, index, 4), offset);
    if (method === 'append') {
      forEachRow((row, index) => settle(index, this.append(this.keysOf(row))));
    } else {
      const missedCount = bind(I32, (table) => table.missedCount);
      g.repeat(missedCount, (position) => {
        const index = g.load('i32', elementAddress(missed, position, 4));
        settle(index, method === 'codes' ? this.findByCodes(rowAt(index)) : this.findByHash(rowAt(index)));
      });
    }
    return { result: this.end };
  }

  private keysOf(row: StagedRow): SqlValue[] {
    return this.keys.map((key) => normalized(row.evaluate(key)));
  }

  private append(keys: readonly SqlValue[]): Staged<I32> {
    const { g } = this.frame;
    const offset = g.variable(this.end);
    const entry = this.entries.add(offset);
    this.end.increment(this.layout.width);
    for (let at = HEADER_SIZE; at < this.layout.width; at += 8) g.store('i64', entry, 0, at);
    for (const [i, key] of this.keys.entries()) this.layout.slot(key, entry, this.strings).set(keys[i]);
    return offset;
  }

  private findByHash(row: StagedRow): Staged<I32> {
    const { g } = this.frame;
    const keys = this.keysOf(row);
    const hash = slotHash(keys);
    const head = headOf(this.frame, hash);
    const first = g.load('i32', head);
    const offset = g.variable(first);
    const leaveIfSame = (entry: Address, leave: () => void): void =>
      g.block((differs) => {
        differs.jumpIf(g.load('i32', entry, HASH_OFFSET).ne(hash));
        for (const [i, key] of this.keys.entries()) {
          differs.jumpIf(notDistinct(keys[i], this.layout.read(key, entry)).not());
        }
        leave();
      });
    g.block((found) => {
      g.while(
        () => offset,
        () => {
          const entry = this.entries.add(offset);
          leaveIfSame(entry, found.jump);
          offset.set(g.load('i32', entry, NEXT_OFFSET));
        },
      );
      offset.set(this.append(keys));
      g.store('i32', this.entries.add(offset), first, NEXT_OFFSET);
      g.store('i32', this.entries.add(offset), hash, HASH_OFFSET);
      g.store('i32', head, offset);
    });
    return offset;
  }

  private findByCodes(row: StagedRow): Staged<I32> {
    const { g } = this.frame;
    const slot = codeSlotOf(this.frame, this.keys, this.isRanged, row);
    const offset = g.variable(g.load('i32', slot));
    g.if(offset.not(), () => {
      offset.set(this.findByHash(row));
      g.store('i32', slot, offset);
    });
    return offset;
  }
}

/** Gives a function that fills `table.found` for a chunk. */
export function groupFinder(
  workspace: Workspace,
  keys: readonly Attribute[],
  table: GroupTable,
): (chunk: Chunk) => void {
  const { layout } = table;
  const kernels = new Map<string, ChunkKernel<GroupTable>>();
  const kernel = (name: string, build: KernelPlan<GroupTable, undefined>['build']): ChunkKernel<GroupTable> =>
    getOrCreate(
      kernels,
      name,
      () => new ChunkKernel(workspace, { name: `${name} ${layout.shape}`, expressions: keys, build }),
    );
  const guessing = (guess: Guess, isRanged: readonly boolean[]): ChunkKernel<GroupTable> =>
    kernel(`guessGroups ${guess} ${isRanged}`, (frame) => buildGuess(frame, guess, keys, isRanged, layout));
  const finding = (method: Method, isRanged: readonly boolean[]): ChunkKernel<GroupTable> =>
    kernel(`findGroups ${method} ${isRanged}`, (frame) =>
      new FinderBuilder(frame, keys, isRanged, layout).build(method),
    );
  let hashedGuess: Guess = 'run';
  let comesInRuns = true;

  return (chunk) => {
    table.reserve(chunk.count);
    if (table.isAppending) {
      table.end = finding('append', []).run(chunk, table);
      return;
    }
    const guess = table.codes.prepare(chunk, !comesInRuns) ? 'codes' : hashedGuess;
    const isRanged = guess === 'codes' ? table.codes.domains.map(({ range }) => range !== undefined) : [];
    table.missedCount = guessing(guess, isRanged).run(chunk, table);
    if (table.missedCount > 0) table.end = finding(guess === 'codes' ? 'codes' : 'hash', isRanged).run(chunk, table);
    const guessedWell = table.missedCount <= MAX_MISSED_SHARE * chunk.count;
    if (guess === 'run') {
      rowsKernels().fillForward(table.found.address, chunk.count);
      comesInRuns = guessedWell;
    }
    if (guess !== 'codes' && !guessedWell) hashedGuess = guess === 'run' ? 'slot' : 'run';
  };
}
