import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { getOrCreate } from '../../../core/collections.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { DictionaryEncoder } from '../../vectors/dictionary-encoder.ts';
import { type Dictionary, type Vector, withCodes, withRows } from '../../vectors/vector.ts';

/** A smaller build side makes a dictionary that is good enough as it is. */
const MIN_ENCODED_ROWS = 65_536;

/** Encoding pays once there have been this many pairs for each build row, since more are likely to follow. */
const MIN_PAIRS_PER_ROW = 0.25;

/**
 * The columns of a join's build side, for its pairs. Each is a dictionary with an entry for each build row; but text
 * that repeats in a large one gets a dictionary of its distinct values, so that what follows has few entries to work on.
 */
export class BuildColumns {
  private readonly encoders = new Map<number, DictionaryEncoder>();
  private readonly encoded = new Map<number, { readonly vector: Vector | undefined }>();
  private dictionary: Dictionary = { size: 0 };
  private pairCount = 0;

  constructor(private readonly workspace: Workspace) {}

  /** For a new build side. */
  reset(rowCount: number): void {
    [this.dictionary, this.pairCount] = [{ size: rowCount }, 0];
    this.encoded.clear();
  }

  countPairs(count: number): void {
    this.pairCount += count;
  }

  /** The values of the build rows that are listed at `rows`. */
  vector(build: Chunk, column: Attribute, rows: number): Vector {
    const isBusy = build.count > MIN_ENCODED_ROWS && this.pairCount > MIN_PAIRS_PER_ROW * build.count;
    const encoded = isBusy
      ? getOrCreate(this.encoded, column.id, () => ({ vector: this.encode(build, column) }))
      : undefined;
    return encoded?.vector ? withRows(encoded.vector, rows) : withCodes(build.column(column), this.dictionary, rows, 4);
  }

  private encode(build: Chunk, column: Attribute): Vector | undefined {
    const encoder = getOrCreate(this.encoders, column.id, () => new DictionaryEncoder(this.workspace, column));
    const codes = encoder.encode(build);
    const { entries } = encoder;
    return codes === undefined ? undefined : withCodes(entries.vector, { size: entries.count }, codes, 2);
  }
}
