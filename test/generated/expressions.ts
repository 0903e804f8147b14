/** Random expressions that mean the same in Quern and DuckDB, and that cannot fail. */
import type { Random } from './random.ts';
import { type Column, KINDS, type Kind, TYPES } from './tables.ts';

/** Makes a subquery of one column, which may use the columns of `outer`. */
export type SubqueryMaker = (form: 'scalar' | 'rows', kind: Kind, outer: readonly Column[]) => string;

const COMPARISONS = ['=', '=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'];
const PATTERNS = ['%', '', 'a%', '%a%', '_', '%k', 'o_k%', '%a%b%', '%ash %!', '__%', '%å%', '%😀'];

export class Expressions {
  constructor(
    private readonly random: Random,
    private readonly columns: readonly Column[],
    private readonly subquery?: SubqueryMaker,
  ) {}

  /** Mostly a kind that some column has. */
  kind(): Kind {
    return this.random.chance(0.9) ? this.random.pick(this.columns).kind : this.random.pick(KINDS);
  }

  of(kind: Kind, depth: number): string {
    const { random, subquery } = this;
    if (depth <= 0 || random.chance(0.3)) return this.leaf(kind);
    if (subquery && random.chance(0.12)) return `(${subquery('scalar', kind, this.columns)})`;
    if (random.chance(0.7)) return this[kind](depth - 1);
    const operand = () => this.of(kind, depth - 1);
    const branch = () => `WHEN ${this.boolean(depth - 1)} THEN ${operand()}`;
    return random.either(
      () => `coalesce(${operand()}, ${operand()})`,
      () => `nullif(${operand()}, ${operand()})`,
      () => `CASE ${random.several(1, 2, branch).join(' ')}${random.chance(0.7) ? ` ELSE ${operand()}` : ''} END`,
    );
  }

  boolean(depth: number): string {
    const { random, subquery, columns } = this;
    const kind = this.kind();
    const operand = () => this.of(kind, depth);
    const not = random.pick(['', 'NOT ']);
    if (depth > 0 && random.chance(0.35)) {
      return `(${not}(${random.several(2, 3, () => this.boolean(depth - 1)).join(random.pick([' AND ', ' OR ']))}))`;
    }
    if (subquery && random.chance(0.3)) {
      const rows = subquery('rows', kind, columns);
      return random.chance(0.5) ? `(${not}EXISTS (${rows}))` : `(${this.of(kind, 0)} ${not}IN (${rows}))`;
    }
    return `(${random.either(
      () => `${operand()} ${random.pick(COMPARISONS)} ${operand()}`,
      () => `${operand()} ${random.pick(COMPARISONS)} ${this.literal(kind)}`,
      () => `${this.literal(kind)} ${random.pick(COMPARISONS)} ${operand()}`,
      () => `${operand()} IS ${not}NULL`,
      () => `${operand()} ${not}BETWEEN ${this.literal(kind)} AND ${this.leaf(kind)}`,
      () => `${operand()} ${not}IN (${random.several(1, random.pick([3, 20]), () => this.literal(kind)).join(', ')})`,
      () => (kind === 'text' ? `${operand()} ${not}LIKE '${random.pick(PATTERNS)}'` : `${operand()} IS NOT NULL`),
    )})`;
  }

  aggregate(kind: Kind): string {
    const { random } = this;
    const distinct = random.pick(['', '', 'DISTINCT ']);
    const calls = [() => `${random.pick(['min', 'max'])}(${this.of(kind, 1)})`];
    if (kind === 'decimal' || kind === 'double') calls.push(() => `sum(${distinct}${this.bounded(kind, 1)})`);
    if (kind === 'integer') {
      calls.push(
        () => 'count(*)',
        () => `count(${distinct}${this.of(this.kind(), 1)})`,
        () => `sum(${distinct}${this.bounded(kind, 1)})`,
      );
    }
    const call = random.either(...calls) + (random.chance(0.25) ? ` FILTER (WHERE ${this.boolean(0)})` : '');
    return kind === 'decimal'
      ? `CAST(${call} AS DECIMAL(34,4))`
      : kind === 'integer'
        ? `CAST(${call} AS BIGINT)`
        : call;
  }

  private leaf(kind: Kind): string {
    const candidates = this.columns.filter((column) => column.kind === kind);
    return candidates.length > 0 && this.random.chance(0.9) ? this.random.pick(candidates).name : this.literal(kind);
  }

  private literal(kind: Kind): string {
    const { random } = this;
    const { sql, awkward, nth } = random.pick(TYPES.filter((type) => type.kind === kind));
    if (random.chance(0.07)) return `CAST(NULL AS ${sql})`;
    const text = random.chance(0.6) ? random.pick(awkward) : nth(random.below(random.pick([5, 300, 100_000])));
    if (kind === 'text') return `'${text}'`;
    return kind === 'integer' && text.length < 9 ? `(${text})` : `CAST('${text}' AS ${sql})`;
  }

  /** A number that is small enough to add up and to multiply. */
  private bounded(kind: Kind, depth: number): string {
    const value = this.of(kind, depth);
    if (kind === 'integer') return `(CAST(${value} AS BIGINT) % ${this.random.pick([3, 100, 1_000_003])})`;
    return kind === 'decimal' ? `CAST(${value} % 10000 AS DECIMAL(9,2))` : value;
  }

  private integer(depth: number): string {
    const operand = () => this.bounded('integer', depth);
    return this.random.either(
      () => `(${operand()} ${this.random.pick(['+', '-', '*'])} ${operand()})`,
      () => `(${operand()} % nullif(${operand()}, 0))`,
      () => `abs(${operand()})`,
      () => `length(${this.of('text', depth)})`,
      () => `${this.random.pick(['year', 'month', 'day', 'quarter'])}(${this.of('date', depth)})`,
      () => `CAST(${this.of('boolean', depth)} AS INT)`,
    );
  }

  private decimal(depth: number): string {
    const operand = () => this.bounded('decimal', depth);
    return this.random.either(
      () => `(${operand()} ${this.random.pick(['+', '-', '*'])} ${operand()})`,
      () => `(- ${this.of('decimal', depth)})`,
      () => `CAST(${this.of('integer', depth)} AS DECIMAL(22,2))`,
    );
  }

  private double(depth: number): string {
    const operand = () => this.of('double', depth);
    return this.random.either(
      () => `(${operand()} ${this.random.pick(['+', '-'])} ${operand()})`,
      () => `(- ${operand()})`,
      () => `abs(${operand()})`,
      () => `CAST(${this.bounded('integer', depth)} AS DOUBLE)`,
    );
  }

  private text(depth: number): string {
    const operand = () => this.of('text', depth);
    return this.random.either(
      () => `(${operand()} || ${operand()})`,
      () => `${this.random.pick(['upper', 'lower'])}(${operand()})`,
      () => `substring(${operand()}, ${1 + this.random.below(4)}, ${this.random.below(12)})`,
      () => `CAST(${this.of(this.random.pick(['integer', 'boolean'] as const), depth)} AS STRING)`,
    );
  }

  private date(depth: number): string {
    return `coalesce(${this.of('date', depth)}, DATE '2000-01-01' + CAST(${this.bounded('integer', depth)} % 999 AS INT))`;
  }
}
