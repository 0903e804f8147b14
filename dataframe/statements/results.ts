import type { Relation } from '../../catalyst/syntax/relations.ts';
import { columnOf } from '../../core/columns/values.ts';
import type { Table } from '../../core/connector/table.ts';
import { type DataType, Text } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';

/** The rows that a statement gives. A column that is only named holds text. */
export function resultOf(
  columns: readonly (string | [string, DataType])[],
  rows: readonly (readonly Value[])[],
): Relation {
  const schema = columns.map((column) => {
    const [name, type] = typeof column === 'string' ? [column, Text] : column;
    return { name, type, nullable: true };
  });
  const table: Table = {
    name: 'result',
    schema,
    *scan({ columns: wanted }) {
      const data = wanted.map((i) =>
        columnOf(
          schema[i].type,
          rows.map((row) => row[i]),
        ),
      );
      if (rows.length > 0) yield { rowCount: rows.length, column: (index) => data[index] };
    },
  };
  return { kind: 'source', open: () => table };
}
