/** Seeded choices (mulberry32), so that a failure can be run again. */
export class Random {
  /** The parts that were made, each before those inside it. */
  readonly parts: number[] = [];
  private isPlain = false;

  /** Within the `plainParts`, every choice is the first one and no chance is taken. */
  constructor(
    private state: number,
    private readonly plainParts: ReadonlySet<number> = new Set(),
  ) {}

  /** Makes something from choices of its own, so that making it plain changes nothing around it. */
  part<T>(make: () => T): T {
    if (this.isPlain) return make();
    const part = this.below(2 ** 32);
    const resumeAt = this.state;
    this.parts.push(part);
    [this.state, this.isPlain] = [part, this.plainParts.has(part)];
    const made = make();
    [this.state, this.isPlain] = [resumeAt, false];
    return made;
  }

  /** Text that is there by chance. */
  maybe(probability: number, text: () => string): string {
    return this.part(() => (this.chance(probability) ? text() : ''));
  }

  fraction(): number {
    if (this.isPlain) return 0;
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability: number): boolean {
    return this.fraction() > 1 - probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** Runs one of the alternatives. */
  either<T>(...alternatives: (() => T)[]): T {
    return this.pick(alternatives)();
  }

  /** From `least` to `most` items. */
  several<T>(least: number, most: number, item: (index: number) => T): T[] {
    const length = this.part(() => least + this.below(most - least + 1));
    return this.part(() => Array.from({ length }, (_, index) => this.part(() => item(index))));
  }
}
