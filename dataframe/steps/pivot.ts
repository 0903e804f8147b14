import { derived } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import type { TableOpener } from '../../core/connector/table.ts';
import { limitExceeded } from '../../core/errors.ts';
import { isNested, Text, Void } from '../../core/types.ts';
import { Query, type Session } from '../query.ts';
import { cast, named, select } from './syntax.ts';

const MAX_VALUES = 10_000;

export interface Pivot {
  readonly input: Relation;
  readonly groupBy: readonly Term[];
  readonly key: Term;
  readonly aggregates: readonly Term[];
}

export const pivoted = ({ key, ...pivot }: Pivot, values: readonly Term[]): Relation => ({
  kind: 'pivot',
  ...pivot,
  keys: [key],
  values,
});

/**
 * A source without rows that has a column for each value of `key`, named by its text and of the key's type; or of the
 * type VOID for NULL. Sources are opened before analysis, which is when these names are needed.
 */
const headings =
  (session: Session, { input, key }: Pivot): TableOpener =>
  async ({ signal }) => {
    const value = nameTerm('value');
    const distinct = { ...select(input, [named('value', key)]), distinct: true };
    const orders = [{ term: value, descending: false }];
    const sorted: Relation = {
      kind: 'sort',
      input: select(distinct, [named('text', cast(value, Text)), value]),
      orders,
    };
    const limited: Relation = { kind: 'limit', input: sorted, count: jsLiteral(MAX_VALUES + 1) };
    const { schema, rows } = await new Query(session, limited).collectValues({ signal });
    if (rows.length > MAX_VALUES) throw limitExceeded({ what: 'The number of values to pivot on', limit: MAX_VALUES });
    const texts = new Set(rows.map(([text]) => text as string | null));
    return {
      schema: [...texts].map((text) => ({
        name: String(text),
        type: text === null ? Void : schema[1].type,
        nullable: true,
      })),
      async *scan() {},
    };
  };

/** Each query first looks for the values, in a query of its own. */
export const pivotedOnAll = (session: Session, pivot: Pivot): Relation =>
  derived([pivot.input, { kind: 'source', open: headings(session, pivot) }], ({ relation }, { columns }) => {
    // Their text does not always lead back to values of these types, so for them it is the text that is compared.
    const goesByText = columns.some(({ type }) => isNested(type) || type.kind === 'timestamp');
    const values = columns.map(({ name, type }) => jsLiteral(type.kind === 'void' ? null : name));
    return pivoted({ ...pivot, input: relation, key: goesByText ? cast(pivot.key, Text) : pivot.key }, values);
  });
