import type { Attribute } from '../expressions/expression.ts';
import type { ColumnNamer } from '../expressions/print.ts';
import { UnaryPlan } from './logical-plan.ts';

export interface Repartitioning<Key> {
  /** `'shuffle'` sends equal keys to one partition, or without keys spreads the rows. `'coalesce'` joins neighbours. */
  readonly method: 'shuffle' | 'coalesce';
  /** Without one, the partitions are sized as those of any shuffle. */
  readonly count: number | undefined;
  readonly keys: readonly Key[];
}

/** Gives its child's rows in the partitions that the user asks for, each of which a write makes a file of. */
export class Repartition extends UnaryPlan<Repartitioning<Attribute>> {
  readonly kind = 'Repartition';

  protected override get keyColumns(): readonly Attribute[] {
    return this.args.keys;
  }

  describe(nameOf: ColumnNamer): string {
    const { method, count = 'auto', keys } = this.args;
    return `${method} count=${count} keys=[${keys.map((key) => nameOf(key)).join(', ')}]`;
  }
}
