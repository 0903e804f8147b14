/** Random queries whose answers are fully determined. */
import { uniqueBy } from '../../core/collections.ts';
import { Expressions, orderBy } from './expressions.ts';
import type { Random } from './random.ts';
import type { Column, Database, Kind, Named } from './tables.ts';

interface Relation {
  readonly sql: string;
  readonly columns: readonly Column[];
}

export interface Query {
  readonly sql: string;
  readonly isOrdered: boolean;
  /** Set if the query puts together the rows where a condition is true, false and NULL: they are the rows of this one. */
  readonly whole?: string;
}

export interface Reach {
  readonly maxDepth: number;
  /** Every join and correlation pairs keys that are equal or close, so that large tables give small results. */
  readonly joinsOnKeys: boolean;
}

type Item = Omit<Column, 'name'> & { readonly sql: string };

const JOINS = ['INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'];
const SET_OPERATORS = ['UNION ALL', 'UNION ALL', 'UNION', 'INTERSECT', 'EXCEPT', 'INTERSECT ALL', 'EXCEPT ALL'];
const LINKS = ['=', '=', '=', 'IS NOT DISTINCT FROM', '<', '>=', '<>'];

export class QueryGenerator {
  private names = 0;
  private readonly tables: Named[];
  private readonly joinsOnKeys: boolean;

  /** Another `variant` gives the same query with other values. */
  constructor(
    private readonly random: Random,
    private readonly database: Database,
    private readonly reach: Reach,
    private readonly variant = 0,
  ) {
    this.tables = [...database.tables, ...database.tables, database.asOf];
    this.joinsOnKeys = reach.joinsOnKeys;
  }

  generate(): Query {
    const { random } = this;
    const depth = random.pick([0, 1, 1, 1, this.reach.maxDepth]);
    if (random.chance(0.12)) return this.partitioned(depth);
    const common = random.maybe(0.1, () => {
      const { sql, columns } = this.select(depth - 1);
      this.tables.push(...this.tables.map(() => ({ name: 'common', columns })));
      return `WITH common AS (${sql}) `;
    });
    const { sql, isOrdered } = this.query(depth);
    return { sql: common + sql, isOrdered };
  }

  private partitioned(depth: number): Query {
    const { random } = this;
    const from = this.from(depth);
    const whole = `SELECT ${random.several(1, 2, (i) => `${random.pick(from.columns).name} AS v${i}`)} FROM ${from.sql}`;
    const condition = this.scope(from.columns, depth).boolean(2);
    const parts = [condition, `NOT ${condition}`, `${condition} IS NULL`].map((part) => `${whole} WHERE ${part}`);
    return { sql: parts.join(' UNION ALL '), isOrdered: false, whole };
  }

  private query(depth: number): Relation & Query {
    const { random } = this;
    const { sql, columns } = random.part(() => (random.chance(0.15) ? this.setOperation(depth) : this.select(depth)));
    const limit = () => ` LIMIT ${random.pick([0, 1, 3, 10, 2000])} OFFSET ${random.pick([0, 0, 2])}`;
    const order = random.maybe(0.3, () => {
      const keys = random.chance(0.5) ? columns.toReversed() : columns;
      return ` ${orderBy(random, keys)}${random.maybe(0.6, limit)}`;
    });
    return { sql: sql + order, columns, isOrdered: order !== '' };
  }

  private setOperation(depth: number): Relation {
    const left = this.select(depth - 1);
    const from = this.from(depth - 1);
    const scope = this.scope(from.columns, 0);
    const items = left.columns.map(({ kind, isKey }) => (isKey ? this.keyOf(from.columns) : scope.of(kind, 1)));
    const right = `SELECT ${items.join(', ')} FROM ${from.sql}`;
    return { sql: `(${left.sql}) ${this.random.pick(SET_OPERATORS)} (${right})`, columns: left.columns };
  }

  private select(depth: number): Relation {
    const { random } = this;
    const from = this.from(depth);
    const scope = this.scope(from.columns, depth);
    const rows = `FROM ${from.sql}${random.maybe(0.6, () => ` WHERE ${scope.boolean(random.below(3))}`)}`;
    if (random.part(() => random.chance(0.35))) return this.grouped(from.columns, rows);
    const items = random.several(1, 3, (i): Item => {
      const kind = scope.kind();
      // Only one window: each would order its peers in its own way.
      const isWindow = i === 0 && random.chance(0.15);
      return { kind, sql: isWindow ? this.scope(from.columns, 0).window(kind) : scope.of(kind, random.below(3)) };
    });
    const key: Item[] = this.joinsOnKeys ? [{ kind: 'integer', isKey: true, sql: this.keyOf(from.columns) }] : [];
    return this.listing(random.chance(0.15) ? 'SELECT DISTINCT' : 'SELECT', [...key, ...items], rows);
  }

  private grouped(columns: readonly Column[], rows: string): Relation {
    const { random } = this;
    const scope = this.scope(columns, 0);
    const first = random.pick(columns);
    const neighbours = columns.filter(({ name }) => name.split('.')[0] === first.name.split('.')[0]);
    const candidates = random.pick([columns, neighbours]);
    const picked = random.several(0, 4, () => random.pick(candidates));
    const hasSets = picked.length > 1 && random.part(() => random.chance(0.15));
    const keys = uniqueBy(picked, ({ name }) => name).map(({ name, kind, isKey }) => ({ kind, isKey, sql: name }));
    const aggregates = random.several(1, 3, (): Item => {
      const kind = scope.kind();
      return { kind, sql: scope.aggregate(kind) };
    });
    const names = keys.map(({ sql }) => sql);
    // No set is empty: over no rows, DuckDB gives that set a row and Spark does not.
    const sets = hasSets ? `GROUPING SETS ((${names}), (${names[0]}), (${names.at(-1)}))` : names.join(', ');
    const groupBy = sets && ` GROUP BY ${sets}`;
    const results = [...keys, ...aggregates].map(({ kind, sql }) => ({ kind, name: sql }));
    const having = random.maybe(0.3, () => ` HAVING ${this.scope(results, 0).boolean(1)}`);
    return this.listing('SELECT', [...keys, ...aggregates], rows + groupBy + having);
  }

  private listing(keyword: string, items: readonly Item[], rest: string): Relation {
    const columns = items.map(({ kind, isKey }) => ({ kind, isKey, name: `v${this.names++}` }));
    return {
      sql: `${keyword} ${items.map(({ sql }, i) => `${sql} AS ${columns[i].name}`).join(', ')} ${rest}`,
      columns,
    };
  }

  private from(depth: number): Relation {
    const { random } = this;
    return random.part(() => (depth > 0 && random.chance(0.6) ? this.join(depth) : this.table(depth)));
  }

  private join(depth: number): Relation {
    const { random } = this;
    const [left, right] = [this.from(depth - 1), random.part(() => this.table(depth - 1))];
    const type = random.pick(JOINS);
    const both = [...left.columns, ...right.columns];
    const conditions = random.chance(0.2)
      ? [this.band(left.columns, right.columns)]
      : this.links(left.columns, right.columns);
    if (conditions.length === 0 || random.part(() => random.chance(0.4)))
      conditions.push(this.scope(both, 0).boolean(1));
    return {
      sql: `${left.sql} ${type} JOIN ${right.sql} ON ${conditions.join(' AND ')}`,
      columns: type === 'SEMI' || type === 'ANTI' ? left.columns : both,
    };
  }

  private table(depth: number): Relation {
    const alias = `r${this.names++}`;
    const table = this.random.pick(this.tables);
    const inner = this.random.part(() => (depth > 0 && this.random.chance(0.4) ? this.query(depth - 1) : undefined));
    return {
      sql: `${inner ? `(${inner.sql})` : table.name} ${alias}`,
      columns: (inner ?? table).columns.map(({ name, kind, isKey }) => ({ name: `${alias}.${name}`, kind, isKey })),
    };
  }

  private keyOf(columns: readonly Column[]): string {
    return this.random.pick(columns.filter(({ isKey }) => isKey))?.name ?? 'CAST(NULL AS INT)';
  }

  /** Keys that lie close to each other. */
  private band(left: readonly Column[], right: readonly Column[]): string {
    const { random } = this;
    const [a, b] = (random.chance(0.5) ? [left, right] : [right, left]).map((side) => this.keyOf(side));
    const width = () => this.database.spacing * random.below(3);
    return `${a} ${random.pick(['>', '>='])} ${b} - ${width()} AND ${b} + ${width()} ${random.pick(['>', '>='])} ${a}`;
  }

  /** Comparisons between the columns of two relations. */
  private links(left: readonly Column[], right: readonly Column[]): string[] {
    const { random } = this;
    const pairs = left.flatMap((a) => right.filter(({ kind }) => kind === a.kind).map((b) => [a.name, b.name]));
    const link = () => `(${random.pick(pairs).join(` ${random.pick(LINKS)} `)})`;
    if (this.joinsOnKeys)
      return [`${this.keyOf(left)} = ${this.keyOf(right)}`, ...random.several(0, Math.min(pairs.length, 1), link)];
    return pairs.length === 0 || random.chance(0.1) ? [] : random.several(1, 2, link);
  }

  private scope(columns: readonly Column[], depth: number): Expressions {
    if (depth <= 0) return new Expressions(this.random, this.variant, columns);
    return new Expressions(this.random, this.variant, columns, (form, kind, outer) =>
      this.subquery(form, kind, outer, depth - 1),
    );
  }

  private subquery(form: 'scalar' | 'rows', kind: Kind, outer: readonly Column[], depth: number): string {
    const { random } = this;
    const from = this.from(random.chance(0.3) ? depth : 0);
    const isCorrelated = random.chance(0.7);
    const visible =
      isCorrelated && !this.joinsOnKeys && random.chance(0.4) ? [...from.columns, ...outer] : from.columns;
    const conditions = isCorrelated ? this.links(from.columns, outer) : [];
    if (random.part(() => random.chance(0.5))) conditions.push(this.scope(visible, depth).boolean(1));
    const rows = `FROM ${from.sql}${conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
    const own = this.scope(from.columns, 0);
    if (form === 'rows' && random.chance(0.7)) return `SELECT ${this.scope(visible, 0).of(kind, 1)} ${rows}`;
    const groupBy = form === 'rows' && random.chance(0.6) ? ` GROUP BY ${random.pick(from.columns).name}` : '';
    const having = random.chance(0.2) ? ` HAVING count(*) ${random.pick(['=', '>'])} ${random.below(2)}` : '';
    return `SELECT ${own.aggregate(kind)} ${rows}${groupBy}${having}`;
  }
}
