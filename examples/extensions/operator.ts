/** A node, a strategy and an operator: DISTINCT on one text column, giving each value as soon as it is first seen. */
import { Quern } from 'quern';
import {
  Aggregate,
  type Attribute,
  type BatchTransform,
  type ColumnNamer,
  defineRule,
  mapBatches,
  type Strategy,
  UnaryPlan,
} from 'quern/catalyst';
import { batchOfColumns, columnOf, Text, type Value, valueReader } from 'quern/connector';

class FirstSeen extends UnaryPlan<{ readonly key: Attribute }> {
  readonly kind = 'FirstSeen';

  protected override computeOutput(): readonly Attribute[] {
    return [this.args.key];
  }

  /** Keeps the optimizer from dropping the column below. */
  protected override get keyColumns(): readonly Attribute[] {
    return [this.args.key];
  }

  describe(nameOf: ColumnNamer): string {
    return nameOf(this.args.key);
  }
}

const useFirstSeen = defineRule('UseFirstSeen', 'bottom-up', (plan) => {
  if (!(plan instanceof Aggregate) || plan.args.aggregates.length > 0) return plan;
  const { keys } = plan.args;
  return keys.length === 1 && keys[0].type.kind === 'string' ? new FirstSeen({ key: keys[0] }, plan.child) : plan;
});

const firstSeen: BatchTransform = async function* (batches) {
  const seen = new Set<Value>();
  for await (const batch of batches) {
    const read = valueReader(batch.column(0), Text);
    const values = new Set(Array.from({ length: batch.rowCount }, (_, row) => read(row)));
    const fresh = [...values].filter((value) => !seen.has(value));
    for (const value of fresh) seen.add(value);
    yield batchOfColumns(fresh.length, [columnOf(Text, fresh)]);
  }
};

const planFirstSeen: Strategy = (node, [input], result, search) => {
  if (!(node instanceof FirstSeen)) return [];
  const columns = [node.args.key];
  return [mapBatches({ name: 'FirstSeen', inputs: columns, columns, transform: firstSeen }, input, result, search)];
};

const quern = new Quern({ extensions: [{ optimizerRules: [useFirstSeen], strategies: [planFirstSeen] }] });
const visits = quern.createDataFrame(['Oslo', 'Bergen', 'Oslo', 'Aarhus', 'Bergen'].map((city) => ({ city })));
const cities = quern.sql`SELECT DISTINCT city FROM ${visits}`;

console.log(await cities.explain());
console.log((await cities.collect()).map(({ city }) => city));
