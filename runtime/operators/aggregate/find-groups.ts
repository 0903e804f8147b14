/** The first pass of an aggregate over a chunk: it lists each row's entry, and makes those that are missing. */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { normalizeReal, notDistinct, type Salt } from '../../../catalyst/codegen/compare.ts';
import { formOf, type Real, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { getOrCreate } from '../../../core/collections.ts';
import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Address, Flag, Staged, Variable } from '../../../core/wasm/staged.ts';
import { Chunk } from '../../vectors/chunk.ts';
import {
  ChunkKernel,
  type Frame,
  type KernelPlan,
  type StagedRow,
  type Workspace,
} from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { forEachStrip, MAX_CACHED_ROWS, prefetchBytes, STRIP_ROWS } from '../prefetch.ts';
import { newSalt, slotHash } from '../slot-hash.ts';
import { type Coding, codingOf } from './code-index.ts';
import { type GroupLayout, HASH_OFFSET, HEADER_SIZE, NEXT_OFFSET } from './group-layout.ts';
import type { GroupTable } from './group-table.ts';
import { buildGuess, codeSlotOf, type Guess, runMarker } from './guess-groups.ts';

/** For the rows that a guess missed: search by hash, or do so and note the result under the keys' codes. */
type Method = 'hash' | 'codes';

/** Rows count as coming in runs of equal keys unless more than this share of them start one. */
const MAX_RUN_STARTS = 0.6;

/** Chunks to let pass before looking for runs again. */
const CHUNKS_BETWEEN_TRIES = 32;

const SCOUTING_ROWS = 4096;

/** After a strip of rows that made this many groups, checking first would settle too few to pay. */
const MOSTLY_NEW = STRIP_ROWS / 4;

const normalized = (key: SqlValue): SqlValue =>
  formOf(key.type) === 'real' ? { ...key, payload: normalizeReal(key.payload as Real) } : key;

type Built = { result: Staged<I32> };

class FinderBuilder {
  private readonly entries: Address;
  private readonly found: Address;
  private readonly missed: Address;
  private readonly heads: Address;
  private readonly mask: Staged<I32>;
  private readonly end: Variable<I32>;
  private readonly strings: Allocator;
  private readonly salt: Salt;

  constructor(
    private readonly frame: Frame<GroupTable>,
    private readonly keys: readonly Attribute[],
    private readonly codings: readonly Coding[],
    private readonly layout: GroupLayout,
    isSalted: boolean,
  ) {
    const { g, bind } = frame;
    this.salt = isSalted ? bind(I64, (table) => table.salt ?? 0n) : undefined;
    [this.entries, this.found, this.missed, this.heads] = (['entries', 'found', 'missed', 'heads'] as const).map(
      (region) => bind(I32, (table) => table[region].address),
    );
    this.mask = bind(I32, (table) => table.mask);
    this.end = g.variable(bind(I32, (table) => table.end));
    this.strings = new Allocator(bind(I32, (table) => table.strings.handle));
  }

  /** Makes a new entry for each row. Like the other kernels here, it gives the table's new `end`. */
  appendAll(): Built {
    this.frame.forEachRow((row, index) => this.settle(index, this.append(this.keysOf(row))));
    return { result: this.end };
  }

  /** For sorted rows, where a run goes on with the last group or starts a new one. */
  appendRuns(): Built {
    const { g, bind, rowAt } = this.frame;
    const { layout } = this;
    g.repeat(
      bind(I32, (table) => table.missedCount),
      (position) => {
        const index = g.load('i32', elementAddress(this.missed, position, 4));
        const keys = this.keysOf(rowAt(index));
        g.block((settled) => {
          // Only a chunk's first run can be an old one.
          g.block((isNew) => {
            isNew.jumpIf(position.ne(0).or(this.end.eq(layout.width)));
            const last = this.entries.add(this.end.sub(layout.width));
            for (const [i, key] of this.keys.entries())
              isNew.jumpIf(notDistinct(keys[i], layout.read(key, last)).not());
            settled.jump();
          });
          this.append(keys);
        });
        this.settle(index, this.end.sub(layout.width));
      },
    );
    return { result: this.end };
  }

  findMissed(method: Method): Built {
    const { g, bind, rowAt } = this.frame;
    g.repeat(
      bind(I32, (table) => table.missedCount),
      (position) => {
        const index = g.load('i32', elementAddress(this.missed, position, 4));
        this.settle(index, method === 'codes' ? this.findByCodes(rowAt(index)) : this.findByHash(rowAt(index)));
      },
    );
    return { result: this.end };
  }

  /** Most rows belong to the first entry of their slot, which passes without branches check. The rest are searched for. */
  findAll(): Built {
    const { g, bind, count, rowAt } = this.frame;
    const isLarge = bind(I32, (table) => Number(table.count > MAX_CACHED_ROWS));
    // A row's place in `found` holds its hash until it is settled.
    const hashOf = (index: Staged<I32>): Staged<I32> => g.load('i32', elementAddress(this.found, index, 4));
    const storedKeys = (offset: Staged<I32>): SqlValue[] =>
      this.keys.map((key) => this.layout.read(key, this.entries.add(offset)));
    const isMostlyNew = g.variable(g.i32(0));
    forEachStrip(count, (forEachRow) => {
      forEachRow((index) => this.settle(index, slotHash(this.keysOf(rowAt(index)), this.salt)));
      g.if(isLarge, () =>
        forEachRow((index) => {
          const offset = g.load('i32', this.headOf(hashOf(index)));
          g.load('i32', this.entries.add(g.load('i32', this.entries.add(offset), NEXT_OFFSET)));
          prefetchBytes(storedKeys(offset));
        }),
      );
      const missedEnd = g.variable(this.missed);
      const note = (index: Staged<I32>, isMissed: Flag): void => {
        g.store('i32', missedEnd, index);
        missedEnd.increment(isMissed.shl(2));
      };
      const check = (index: Staged<I32>): void => {
        const [hash, keys] = [hashOf(index), this.keysOf(rowAt(index))];
        const offset = g.load('i32', this.headOf(hash));
        const isFound = storedKeys(offset).reduce((all, key, i) => all.and(notDistinct(keys[i], key)), offset.ne(0));
        this.settle(index, isFound.choose(offset, hash));
        note(index, isFound.not());
      };
      g.if(
        isMostlyNew,
        () => forEachRow((index) => note(index, g.i32(1))),
        () => forEachRow(check),
      );
      const earlierEnd = g.variable(this.end);
      g.repeat(missedEnd.sub(this.missed).shrU(2), (position) => {
        const index = g.load('i32', elementAddress(this.missed, position, 4));
        this.settle(index, this.findByHash(rowAt(index), hashOf(index)));
      });
      isMostlyNew.set(this.end.sub(earlierEnd).gtU(MOSTLY_NEW * this.layout.width));
    });
    return { result: this.end };
  }

  /** Its chunk is the table's own groups. */
  rehash(): Built {
    const { g, forEachRow } = this.frame;
    forEachRow((row, index) => {
      const entry = this.entries.add(index.add(1).mul(this.layout.width));
      g.store('i32', entry, slotHash(this.keysOf(row), this.salt), HASH_OFFSET);
    });
    return { result: this.end };
  }

  private settle(index: Staged<I32>, offset: Staged<I32>): void {
    this.frame.g.store('i32', elementAddress(this.found, index, 4), offset);
  }

  private headOf(hash: Staged<I32>): Address {
    return elementAddress(this.heads, hash.and(this.mask), 4);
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

  private findByHash(row: StagedRow, knownHash?: Staged<I32>): Staged<I32> {
    const { g } = this.frame;
    const keys = this.keysOf(row);
    const hash = knownHash ?? slotHash(keys, this.salt);
    const head = this.headOf(hash);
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
    const slot = codeSlotOf(this.frame, this.keys, this.codings, row);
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
  isSorted = false,
): (chunk: Chunk) => void {
  const { layout } = table;
  const kernels = new Map<string, ChunkKernel<GroupTable>>();
  const kernel = (name: string, build: KernelPlan<GroupTable, undefined>['build']): ChunkKernel<GroupTable> =>
    getOrCreate(
      kernels,
      name,
      () => new ChunkKernel(workspace, { name: `${name} ${layout.shape}`, expressions: keys, build }),
    );
  const guessing = (guess: Guess, codings: readonly Coding[]): ChunkKernel<GroupTable> =>
    kernel(`guessGroups ${guess} ${codings}`, (frame) => buildGuess(frame, guess, keys, codings));
  const finding = (
    name: string,
    codings: readonly Coding[],
    build: (builder: FinderBuilder) => Built,
  ): ChunkKernel<GroupTable> => {
    const isSalted = table.salt !== undefined;
    return kernel(`${name} ${codings} ${isSalted}`, (frame) =>
      build(new FinderBuilder(frame, keys, codings, layout, isSalted)),
    );
  };
  function findMissed(chunk: Chunk, method: Method, codings: readonly Coding[]): void {
    if (table.missedCount === 0) return;
    table.end = finding(`findMissed ${method}`, codings, (builder) => builder.findMissed(method)).run(chunk, table);
  }

  const markRuns = runMarker(workspace.arena, keys, table);
  function guessRuns(chunk: Chunk): void {
    table.missedCount = markRuns(chunk) ?? guessing('run', []).run(chunk, table);
  }

  let chunksWithoutRuns = 0;
  function findByRuns(chunk: Chunk): boolean {
    if (chunksWithoutRuns++ % CHUNKS_BETWEEN_TRIES !== 0) return false;
    guessRuns(chunk);
    if (table.missedCount > MAX_RUN_STARTS * chunk.count) return false;
    findMissed(chunk, 'hash', []);
    rowsKernels().fillForward(table.found.address, chunk.count);
    chunksWithoutRuns = 0;
    return true;
  }

  function findByCodes(chunk: Chunk, triesRanges: boolean): boolean {
    const before = table.codes.domains;
    if (!table.codes.prepare(chunk, triesRanges)) return false;
    const codings = table.codes.domains.map(codingOf);
    // A new index would miss every row, and each row group of a file has new dictionaries. So a few rows go first.
    const isNew = table.codes.domains !== before && chunk.count > SCOUTING_ROWS;
    for (const rows of isNew ? [new Chunk(SCOUTING_ROWS, (key) => chunk.column(key)), chunk] : [chunk]) {
      table.missedCount = guessing('codes', codings).run(rows, table);
      findMissed(rows, 'codes', codings);
    }
    return true;
  }

  function findInOrder(chunk: Chunk): void {
    guessRuns(chunk);
    table.end = finding('appendRuns', [], (builder) => builder.appendRuns()).run(chunk, table);
    rowsKernels().fillForward(table.found.address, chunk.count);
  }

  function saltIfColliding(chunk: Chunk): void {
    if (table.isAppending || table.salt !== undefined || !table.hasLongChains(chunk.count)) return;
    table.salt = newSalt();
    finding('rehash', [], (builder) => builder.rehash()).run(table.toChunk(), table);
    table.relink();
  }

  // Sorted rows are never looked up, so their table needs no slots.
  if (isSorted) table.isAppending = true;
  return (chunk) => {
    table.reserve(chunk.count);
    if (isSorted) findInOrder(chunk);
    else if (table.isAppending)
      table.end = finding('appendGroups', [], (builder) => builder.appendAll()).run(chunk, table);
    else if (!findByCodes(chunk, chunksWithoutRuns > 0) && !findByRuns(chunk))
      table.end = finding('findGroups', [], (builder) => builder.findAll()).run(chunk, table);
    saltIfColliding(chunk);
  };
}
