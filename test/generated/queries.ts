/** Random queries whose answers are fully determined. */
import { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import type { Column, GeneratedTable, Kind } from './tables.ts';

interface Relation {
  readonly sql: string;
  readonly columns: readonly Column[];
}

export interface Query extends Relation {
  readonly isOrdered: boolean;
}

type Item = Omit<Column, 'name'> & { readonly sql: string };

const JOINS = ['INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'];
const SET_OPERATORS = ['UNION ALL', 'UNION ALL', 'UNION', 'INTERSECT', 'EXCEPT'];

export class QueryGenerator {
  private names = 0;

  /** With `joinsOnKeys`, every join and correlation equates keys, so that large tables give small results. */
  constructor(
    private readonly random: Random,
    private readonly tables: readonly GeneratedTable[],
    private readonly joinsOnKeys: boolean,
  ) {}

  query(depth: number): Query {
    const { random } = this;
    const { sql, columns } = random.chance(0.15) ? this.setOperation(depth) : this.select(depth);
    if (random.chance(0.7)) return { sql, columns, isOrdered: false };
    const order = ({ name }: Column) => `${name}${random.pick(['', ' DESC'])} NULLS ${random.pick(['FIRST', 'LAST'])}`;
    const limit = random.chance(0.6)
      ? ` LIMIT ${random.pick([0, 1, 3, 10, 2000])} OFFSET ${random.pick([0, 0, 2])}`
      : '';
    return { sql: `${sql} ORDER BY ${columns.toReversed().map(order).join(', ')}${limit}`, columns, isOrdered: true };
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
    const rows = `FROM ${from.sql}${random.chance(0.6) ? ` WHERE ${scope.boolean(2)}` : ''}`;
    if (random.chance(0.35)) return this.grouped(from.columns, rows);
    const items = random.several(1, 3, (): Item => {
      const kind = scope.kind();
      return { kind, sql: scope.of(kind, 2) };
    });
    const key: Item[] = this.joinsOnKeys ? [{ kind: 'integer', isKey: true, sql: this.keyOf(from.columns) }] : [];
    return this.listing(random.chance(0.15) ? 'SELECT DISTINCT' : 'SELECT', [...key, ...items], rows);
  }

  private grouped(columns: readonly Column[], rows: string): Relation {
    const { random } = this;
    const scope = this.scope(columns, 0);
    const keys = random.several(0, 3, () => random.pick(columns)).map((key) => ({ ...key, sql: key.name }));
    const aggregates = random.several(1, 3, (): Item => {
      const kind = scope.kind();
      return { kind, sql: scope.aggregate(kind) };
    });
    const groupBy = keys.length > 0 ? ` GROUP BY ${keys.map(({ sql }) => sql).join(', ')}` : '';
    const results = [...keys, ...aggregates].map(({ kind, sql }) => ({ kind, name: sql }));
    const having = random.chance(0.3) ? ` HAVING ${this.scope(results, 0).boolean(1)}` : '';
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
    if (depth <= 0 || random.chance(0.45)) return this.table(depth);
    const [left, right] = [this.from(depth - 1), this.table(depth - 1)];
    const type = random.pick(JOINS);
    const both = [...left.columns, ...right.columns];
    const conditions = this.links(left.columns, right.columns);
    if (conditions.length === 0 || random.chance(0.4)) conditions.push(this.scope(both, 0).boolean(1));
    return {
      sql: `${left.sql} ${type} JOIN ${right.sql} ON ${conditions.join(' AND ')}`,
      columns: type === 'SEMI' || type === 'ANTI' ? left.columns : both,
    };
  }

  private table(depth: number): Relation {
    const alias = `r${this.names++}`;
    const table = this.random.pick(this.tables);
    const inner = depth > 0 && this.random.chance(0.4) ? this.query(depth - 1) : undefined;
    return {
      sql: `${inner ? `(${inner.sql})` : table.name} ${alias}`,
      columns: (inner ?? table).columns.map(({ name, kind, isKey }) => ({ name: `${alias}.${name}`, kind, isKey })),
    };
  }

  private keyOf(columns: readonly Column[]): string {
    return this.random.pick(columns.filter(({ isKey }) => isKey))?.name ?? 'CAST(NULL AS INT)';
  }

  /** Comparisons between the columns of two relations. */
  private links(left: readonly Column[], right: readonly Column[]): string[] {
    const { random } = this;
    const pairs = left.flatMap((a) => right.filter(({ kind }) => kind === a.kind).map((b) => [a.name, b.name]));
    const link = () =>
      `(${random.pick(pairs).join(random.pick([' = ', ' = ', ' = ', ' IS NOT DISTINCT FROM ', ' < ', ' <> ']))})`;
    if (this.joinsOnKeys)
      return [`${this.keyOf(left)} = ${this.keyOf(right)}`, ...random.several(0, Math.min(pairs.length, 1), link)];
    return pairs.length === 0 || random.chance(0.1) ? [] : random.several(1, 2, link);
  }

  private scope(columns: readonly Column[], depth: number): Expressions {
    if (depth <= 0) return new Expressions(this.random, columns);
    return new Expressions(this.random, columns, (form, kind, outer) => this.subquery(form, kind, outer, depth - 1));
  }

  private subquery(form: 'scalar' | 'rows', kind: Kind, outer: readonly Column[], depth: number): string {
    const { random } = this;
    const from = this.from(random.chance(0.3) ? depth : 0);
    const isCorrelated = random.chance(0.7);
    const visible =
      isCorrelated && !this.joinsOnKeys && random.chance(0.4) ? [...from.columns, ...outer] : from.columns;
    const conditions = isCorrelated ? this.links(from.columns, outer) : [];
    if (random.chance(0.5)) conditions.push(this.scope(visible, depth).boolean(1));
    const rows = `FROM ${from.sql}${conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
    const own = this.scope(from.columns, 0);
    if (form === 'rows' && random.chance(0.7)) return `SELECT ${this.scope(visible, 0).of(kind, 1)} ${rows}`;
    const groupBy = form === 'rows' && random.chance(0.6) ? ` GROUP BY ${random.pick(from.columns).name}` : '';
    const having = random.chance(0.2) ? ` HAVING count(*) ${random.pick(['=', '>'])} ${random.below(2)}` : '';
    return `SELECT ${own.aggregate(kind)} ${rows}${groupBy}${having}`;
  }
}
