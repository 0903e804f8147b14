/** Random expressions that mean the same in Quern and DuckDB, and that cannot fail. */
import type { Random } from './random.ts';
import { type Column, KINDS, type Kind, TYPES } from './tables.ts';

/** Makes a subquery of one column, which may use the columns of `outer`. */
export type SubqueryMaker = (form: 'scalar' | 'rows', kind: Kind, outer: readonly Column[]) => string;

const COMPARISONS = ['=', '=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'];
const PATTERNS = ['%', '', 'a%', '%a%', '_', '%k', 'o_k%', '%a%b%', '%ash %!', '__%', '%å%', '%😀'];

const FRAMES = [
  'UNBOUNDED PRECEDING AND CURRENT ROW',
  '2 PRECEDING AND 1 FOLLOWING',
  '40 PRECEDING AND 3 PRECEDING',
  '1 FOLLOWING AND UNBOUNDED FOLLOWING',
];

export function orderBy(random: Random, columns: readonly Column[]): string {
  const order = ({ name }: Column) => `${name}${random.pick(['', ' DESC'])} NULLS ${random.pick(['FIRST', 'LAST'])}`;
  return `ORDER BY ${columns.map(order).join(', ')}`;
}

export class Expressions {
  constructor(
    private readonly random: Random,
    /** Another one gives the same expressions with other values. */
    private readonly variant: number,
    private readonly columns: readonly Column[],
    private readonly subquery?: SubqueryMaker,
  ) {}

  /** Mostly a kind that some column has. */
  kind(): Kind {
    return this.random.chance(0.9) ? this.random.pick(this.columns).kind : this.random.pick(KINDS);
  }

  of(kind: Kind, depth: number): string {
    return this.random.part(() => (depth > 0 && this.random.chance(0.7) ? this.call(kind, depth) : this.leaf(kind)));
  }

  boolean(depth: number): string {
    return this.random.part(() => this.condition(depth));
  }

  private call(kind: Kind, depth: number): string {
    const { random, subquery } = this;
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

  private condition(depth: number): string {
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
      () => `${operand()} ${random.pick(COMPARISONS)} ${this.literal(kind, true)}`,
      () => `${this.literal(kind, true)} ${random.pick(COMPARISONS)} ${operand()}`,
      () => `${operand()} IS ${not}NULL`,
      () => `${operand()} ${not}BETWEEN ${this.literal(kind, true)} AND ${this.leaf(kind)}`,
      () => `${operand()} ${not}IN (${random.several(1, random.pick([3, 20]), () => this.literal(kind)).join(', ')})`,
      () => (kind === 'text' ? `${operand()} ${not}LIKE '${random.pick(PATTERNS)}'` : `${operand()} IS NOT NULL`),
    )})`;
  }

  /** With `over`, a call of a window. */
  aggregate(kind: Kind, over = ''): string {
    const { random } = this;
    const distinct = over ? '' : random.pick(['', '', 'DISTINCT ']);
    const calls = [() => `${random.pick(['min', 'max'])}(${this.of(kind, 1)})`];
    if (kind === 'decimal' || kind === 'double') calls.push(() => `sum(${distinct}${this.bounded(kind, 1)})`);
    if (kind === 'integer') {
      calls.push(
        () => 'count(*)',
        () => `count(${distinct}${this.of(this.kind(), 1)})`,
        () => `sum(${distinct}${this.bounded(kind, 1)})`,
      );
    }
    const call = random.either(...calls) + (over || random.maybe(0.25, () => ` FILTER (WHERE ${this.boolean(0)})`));
    return kind === 'decimal'
      ? `CAST(${call} AS DECIMAL(34,4))`
      : kind === 'integer'
        ? `CAST(${call} AS BIGINT)`
        : call;
  }

  /** Where the order of peers would matter, the window is ordered by every column, so that peers are alike. */
  window(kind: Kind): string {
    const { random, columns } = this;
    const some = (least: number) => random.several(least, 2, () => random.pick(columns));
    const partition = some(0).map(({ name }) => name);
    const over = (order: readonly Column[], frame = '') =>
      ` OVER (${partition.length > 0 ? `PARTITION BY ${partition}` : ''}${order.length > 0 ? ` ${orderBy(random, order)}` : ''}${frame})`;
    const byAll = (frame?: string) => over([...some(0), ...columns], frame);
    const calls = [
      () => this.aggregate(kind, over(some(0))),
      () => this.aggregate(kind, byAll(` ROWS BETWEEN ${random.pick(FRAMES)}`)),
      () => `${random.pick(['lag', 'lead'])}(${this.of(kind, 1)}, ${random.below(4)})${byAll()}`,
    ];
    if (kind === 'integer') {
      calls.push(
        () => `${random.pick(['rank', 'dense_rank'])}()${over(some(1))}`,
        () => `${random.pick(['row_number()', 'ntile(7)'])}${byAll()}`,
      );
    }
    return random.either(...calls);
  }

  private leaf(kind: Kind): string {
    const candidates = this.columns.filter((column) => column.kind === kind);
    return candidates.length > 0 && !this.random.chance(0.1) ? this.random.pick(candidates).name : this.literal(kind);
  }

  /** A plan can serve again only if no literals vary but bare ones in comparisons. */
  private literal(kind: Kind, mayVary = false): string {
    const { random } = this;
    const { sql, awkward, nth } = random.pick(TYPES.filter((type) => type.kind === kind));
    if (random.chance(0.07)) return `CAST(NULL AS ${sql})`;
    const [isBare, most] = [random.chance(0.7), random.pick([5, 300, 100_000])];
    const shift = mayVary && isBare ? this.variant : 0;
    const text = random.chance(0.5)
      ? awkward[(random.below(awkward.length) + shift) % awkward.length]
      : nth(random.below(most) + shift);
    if (kind === 'text') return `'${text}'`;
    if (isBare && (kind === 'date' || kind === 'timestamp')) return `${sql} '${text}'`;
    const isNumeral = kind === 'integer' || (kind === 'decimal' && text.includes('.'));
    return isBare && isNumeral && text.length < 10 ? `(${text})` : `CAST('${text}' AS ${sql})`;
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

  private timestamp(depth: number): string {
    return this.random.either(
      () => `CAST(${this.of('date', depth)} AS TIMESTAMP)`,
      () =>
        `${this.random.pick(['least', 'greatest'])}(${this.of('timestamp', depth)}, ${this.of('timestamp', depth)})`,
    );
  }

  private date(depth: number): string {
    return `coalesce(${this.of('date', depth)}, DATE '2000-01-01' + CAST(${this.bounded('integer', depth)} % 999 AS INT))`;
  }
}
