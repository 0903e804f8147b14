/** All that comes of one seed: a database, a mode and some queries. */
import { range } from '../../core/collections.ts';
import { type Mode, randomMode, SIZES, type Size } from './modes.ts';
import { QueryGenerator } from './queries.ts';
import { Random } from './random.ts';
import { shrinkQuery, shrinkRows } from './shrink.ts';
import { cellsAt, type Database, type GeneratedTable, randomDatabase } from './tables.ts';
import { type Case, type Trial, type Verdict, withTrial } from './trial.ts';

const MOST_ROWS_SHOWN = 12;

function describeTable(table: GeneratedTable): string[] {
  const rows = table.rowCount > MOST_ROWS_SHOWN ? [] : range(table.rowCount).map((row) => cellsAt(table, row));
  return [
    `${table.name} has ${table.rowCount} rows of ${table.columns.map(({ conversion }) => conversion).join(', ')}`,
    ...rows.map((row) => `  ${JSON.stringify(row)}`),
  ];
}

export class Round {
  readonly size: Size;
  readonly mode: Mode;
  private readonly database: Database;
  private readonly querySeeds: readonly number[];

  constructor(seed: number, size: keyof typeof SIZES, cluster: string | undefined) {
    const random = new Random(seed);
    this.size = SIZES[size];
    this.mode = randomMode(random, this.size, cluster);
    this.querySeeds = range(this.size.queryCount).map(() => random.below(2 ** 32));
    this.database = randomDatabase(random, this.size.rowCounts(random));
  }

  open<T>(use: (trial: Trial) => Promise<T>): Promise<T> {
    return withTrial(this.database, this.mode, use);
  }

  query(index: number, plainParts?: ReadonlySet<number>): Case & { readonly parts: readonly number[] } {
    const [random, again] = range(2).map(() => new Random(this.querySeeds[index], plainParts));
    const query = new QueryGenerator(random, this.database, this.size).generate();
    const sibling = new QueryGenerator(again, this.database, this.size, 1).generate().sql;
    return { ...query, sibling, parts: random.parts };
  }

  /** A failing query with its tables, both made as small as they can be. */
  async shrunk(index: number): Promise<string[]> {
    const fails = ({ problem }: Verdict): boolean => problem !== undefined;
    const query = await this.open((trial) =>
      shrinkQuery(
        (plainParts) => this.query(index, plainParts),
        (candidate) => trial(candidate).then(fails),
      ),
    );
    const tryOn = (database: Database) => withTrial(database, this.mode, (trial) => trial(query));
    const database = await shrinkRows(this.database, (candidate) => tryOn(candidate).then(fails));
    const { problem = 'It does not fail.' } = await tryOn(database);
    const { columns, ...asOf } = database.asOf;
    return [
      query.sql,
      ...(query.sql.includes(asOf.name) ? [JSON.stringify(asOf)] : []),
      ...database.tables.filter(({ rowCount }) => rowCount > 0).flatMap(describeTable),
      problem,
    ];
  }
}
