import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { Region } from '../../../core/memory/arena.ts';
import type { Bounds } from '../../../core/storage.ts';
import { boundsFinder, holdsIntegers } from '../../vectors/bounds.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import type { Vector } from '../../vectors/vector.ts';

const MAX_COMBINATIONS = 1 << 22;

/** The table is cleared for new domains only once enough rows have come with them to pay for that. */
const COMBINATIONS_PER_ROW = 4;

/** A dictionary this small is used as it is, without a look at the range of its integers. */
const SMALL_DICTIONARY = 32;

/** Chunks to let pass, after ranges have proved too wide, before measuring them again. */
const CHUNKS_BETWEEN_TRIES = 16;

/** The codes that a key can have: those of its dictionary, or 0 for NULL and then the integers of `range`. */
export interface Domain {
  readonly size: number;
  readonly range?: Bounds;
}

/** The domain of a key whose codes are those of an earlier key, as with the columns of one side of a join. */
const IMPLIED: Domain = { size: 1 };
const ONLY_NULL: Domain = { size: 1 };

const shareCodes = (a: Vector, b: Vector): boolean =>
  a.dictionary === b.dictionary && a.codes === b.codes && a.rows === b.rows;

/** Where a key's code comes from. */
export type Coding = 'dictionary' | 'range' | 'implied';

export const codingOf = (domain: Domain): Coding =>
  domain === IMPLIED || domain === ONLY_NULL ? 'implied' : domain.range ? 'range' : 'dictionary';

const isSame = (a: readonly Domain[], b: readonly Domain[]): boolean => a.every((domain, i) => domain === b[i]);

/** A range that has had to grow is given room to spare, so that it soon settles. */
function covering(values: Bounds, earlier: Domain | undefined): Domain {
  const { min, max } = earlier?.range ?? values;
  if (earlier?.range && values.min >= min && values.max <= max) return earlier;
  const spare = (max - min) / 8n;
  const range = { min: values.min < min ? values.min - spare : min, max: values.max > max ? values.max + spare : max };
  return { size: Number(range.max - range.min) + 2, range };
}

/** While every key has few possible values, the entry for each combination of them, found without hashing. */
export class CodeIndex {
  readonly entries: Region;
  domains: readonly Domain[] = [];
  private offered: readonly Domain[] = [];
  private offeredRows = 0;
  private chunksToSkip = 0;
  private readonly finders: ((chunk: Chunk) => Bounds | undefined)[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly keys: readonly Attribute[],
  ) {
    this.entries = new Region(workspace.arena);
  }

  clear(): void {
    [this.domains, this.offered] = [[], []];
  }

  /** Readies the index for this chunk, and says whether it can be used. Finding a range takes a pass over the key. */
  prepare(chunk: Chunk, triesRanges: boolean): boolean {
    const mayHaveCodes = (key: Attribute): boolean =>
      holdsIntegers(key) || chunk.column(key).dictionary !== undefined || chunk.column(key).storage === 'null';
    if (!this.keys.every(mayHaveCodes)) return false;
    const measures = triesRanges && --this.chunksToSkip < 0;
    const domains: (Domain | undefined)[] = [];
    const coded: Vector[] = [];
    for (const [i, key] of this.keys.entries()) {
      const vector = chunk.column(key);
      domains[i] = coded.some((earlier) => shareCodes(earlier, vector)) ? IMPLIED : this.domainOf(chunk, i, measures);
      if (domains[i] && domains[i] === vector.dictionary) coded.push(vector);
    }
    if (!domains.every((domain) => domain !== undefined)) return false;
    if (isSame(domains, this.domains)) return true;

    const sameDictionaries = domains.every((domain, i) => domain.range || domain === this.offered[i]);
    this.offeredRows = chunk.count + (sameDictionaries && this.offered.length > 0 ? this.offeredRows : 0);
    this.offered = domains;
    const combinations = domains.reduce((product, { size }) => product * size, 1);
    if (measures && combinations > MAX_COMBINATIONS) this.chunksToSkip = CHUNKS_BETWEEN_TRIES;
    if (combinations > Math.min(COMBINATIONS_PER_ROW * this.offeredRows, MAX_COMBINATIONS)) return false;
    this.entries.reserveZeroed(4 * combinations);
    this.domains = domains;
    this.offeredRows = 0;
    return true;
  }

  private domainOf(chunk: Chunk, index: number, measures: boolean): Domain | undefined {
    const { dictionary, storage } = chunk.column(this.keys[index]);
    if (storage === 'null') return ONLY_NULL;
    if (!measures || (dictionary && dictionary.size <= SMALL_DICTIONARY)) return dictionary;
    this.finders[index] ??= boundsFinder(this.workspace, this.keys[index]);
    const values = this.finders[index](chunk);
    const ranged = values && covering(values, this.offered[index]);
    return ranged && (!dictionary || ranged.size < dictionary.size) ? ranged : dictionary;
  }
}
