import type * as arrow from 'apache-arrow';
import { type ColumnData, invalidArgument, messageOf, type Table } from '../../core/connector/index.ts';
import { columnFrom } from './columns.ts';
import { schemaOfFields } from './schema.ts';

/** A `Table` of apache-arrow. Only the columns that a query uses are looked at. */
export function arrowTable(given: object): Table {
  const { schema, batches, numRows } = given as arrow.Table;
  function read({ children }: arrow.Data, column: number, start: number, count: number): ColumnData {
    try {
      return columnFrom(children[column], start, count);
    } catch (cause) {
      throw invalidArgument(
        { detail: `In the Arrow column '${schema.fields[column].name}', ${messageOf(cause)}` },
        { cause },
      );
    }
  }
  return {
    name: 'arrow',
    schema: schemaOfFields(schema.fields),
    statistics: { rowCount: numRows },
    *scan({ columns, batchSize }) {
      for (const { data } of batches) {
        for (let start = 0; start < data.length; start += batchSize) {
          const rowCount = Math.min(batchSize, data.length - start);
          yield { rowCount, column: (index) => read(data, columns[index], start, rowCount) };
        }
      }
    },
  };
}
