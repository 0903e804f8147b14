/** Queries over a table named `t`, with the shapes that a source can be asked to take over. */
import { createHash } from 'node:crypto';
import { range } from '../../core/collections.ts';
import { quoteName } from '../../core/names.ts';
import { containsType, type DataType, isNested, type Schema, Text } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import { sqlLiteral, valuesNear } from './literals.ts';

export interface GeneratedQuery {
  readonly text: string;
  /** A limit with no order, which any of the rows satisfy. */
  readonly anyRows?: number;
}

/** A column, or a field within one. */
interface Part {
  readonly sql: string;
  readonly type: DataType;
  /** Those that are not NULL. */
  readonly values: readonly Value[];
}

function partsOf(schema: Schema, rows: readonly (readonly Value[])[], prefix = 't.'): Part[] {
  return schema.flatMap(({ name, type }, i) => {
    const values = rows.map((row) => row[i]).filter((value) => value !== null);
    const sql = `${prefix}${quoteName(name)}`;
    return [
      { sql, type, values },
      ...(type.kind === 'struct' ? partsOf(type.fields, values as Value[][], `${sql}.`) : []),
    ];
  });
}

const isComparable = ({ type, values }: Part): boolean =>
  values.length > 0 && !isNested(type) && !containsType(type, ({ kind }) => kind === 'interval');

/** Sums of floats depend on their order, and those of larger values could overflow. */
const isSummable = ({ type, values }: Part): boolean =>
  ['tinyint', 'smallint', 'int', 'bigint', 'decimal'].includes(type.kind) &&
  values.every((value) => Math.abs(Number(value)) * values.length < 2 ** 62);

const list = (parts: readonly Part[]): string => parts.map(({ sql }) => sql).join(', ');

export class QueryGenerator {
  private readonly parts: readonly Part[];
  private readonly comparable: readonly Part[];
  private draws = 0;

  constructor(
    schema: Schema,
    rows: readonly Value[][],
    private readonly seed: number,
  ) {
    this.parts = partsOf(schema, rows);
    this.comparable = this.parts.filter(isComparable);
  }

  next(): GeneratedQuery {
    const selection = (): string => `SELECT ${list(this.some(this.parts))} FROM t${this.where()}`;
    const simple = [
      () => ({ text: selection() }),
      () => ({ text: selection(), anyRows: this.pick([1, 2, 5]) }),
      () => ({ text: `SELECT count(*) FROM t${this.where()}` }),
    ];
    const keyed = [this.topN, this.aggregate, this.join, this.union].map((make) => () => ({ text: make.call(this) }));
    return this.pick<() => GeneratedQuery>(this.comparable.length > 0 ? [...simple, ...keyed] : simple)();
  }

  /** It selects only its keys, so that it does not matter how ties fall. */
  private topN(): string {
    const keys = this.some(this.comparable, 2);
    const orders = keys.map(({ sql }) => sql + this.pick(['', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST']));
    return `SELECT ${list(keys)} FROM t${this.where()} ORDER BY ${orders.join(', ')} LIMIT ${this.pick([1, 3, 10])}`;
  }

  private aggregate(): string {
    const calls = this.some(this.comparable, 2).map(
      (part) => `${this.pick(['count', 'min', 'max', ...(isSummable(part) ? ['sum', 'sum'] : [])])}(${part.sql})`,
    );
    const body = `${this.some(['count(*)', ...calls]).join(', ')} FROM t${this.where()}`;
    const keys = list(this.some(this.comparable, 2));
    return this.pick([`SELECT ${body}`, `SELECT ${keys}, ${body} GROUP BY ${keys}`]);
  }

  private join(): string {
    const key = this.pick(this.comparable);
    const keys = `VALUES ${range(4).map(() => `(${this.value(key)})`)}, (NULL) AS wanted(value)`;
    const type = this.pick(['INNER', 'INNER', 'RIGHT', 'SEMI', 'ANTI']);
    return `SELECT ${list(this.some(this.parts))} FROM t ${type} JOIN ${keys} ON ${key.sql} = wanted.value${this.where()}`;
  }

  /** Two scans that differ only in their filters. */
  private union(): string {
    const { sql } = this.pick(this.comparable);
    return range(2)
      .map(() => `SELECT ${sql}, count(*) FROM t${this.where()} GROUP BY ${sql}`)
      .join(' UNION ALL ');
  }

  private where(): string {
    const depth = this.pick([undefined, 0, 0, 0, 1, 2]);
    return depth === undefined ? '' : ` WHERE ${this.condition(depth)}`;
  }

  private condition(depth: number): string {
    if (depth === 0) return this.test();
    const pair = `(${this.condition(depth - 1)} ${this.pick(['AND', 'OR'])} ${this.condition(0)})`;
    return this.pick([pair, pair, `NOT ${pair}`]);
  }

  private test(): string {
    const part = this.pick(this.parts);
    const { sql } = part;
    const nullTest = `${sql} ${this.pick(['IS NULL', 'IS NOT NULL'])}`;
    if (!isComparable(part)) return nullTest;
    const tests = [
      nullTest,
      ...['=', '=', '<>', '<', '<=', '>', '>=', '<=>'].map((op) => `${sql} ${op} ${this.value(part)}`),
      `${sql} IN (${range(3).map(() => this.value(part))})`,
    ];
    if (part.type.kind !== 'string') return this.pick(tests);
    const prefix = [...(this.near(part) as string)].slice(0, this.pick([1, 2])).join('');
    return this.pick([
      ...tests,
      `startswith(${sql}, ${sqlLiteral(prefix, Text)})`,
      `upper(${sql}) = ${this.value(part)}`,
    ]);
  }

  private value(part: Part): string {
    return sqlLiteral(this.near(part), part.type);
  }

  private near({ type, values }: Part): Value {
    const value = this.pick(values);
    return this.pick([[value], valuesNear(value, type)].map((choices) => this.pick(choices)));
  }

  private some<T>(items: readonly T[], most = 3): T[] {
    return [...new Set(range(1 + this.pick(range(most))).map(() => this.pick(items)))];
  }

  private pick<T>(items: readonly T[]): T {
    return items[
      createHash('sha256')
        .update(`${this.seed} ${this.draws++}`)
        .digest()
        .readUInt32LE() % items.length
    ];
  }
}
