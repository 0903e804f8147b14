/** What a query can ask about where it runs. */
import { CATALOG_NAME, DEFAULT_DATABASE } from '../../../core/names.ts';
import { textLiteral } from '../../expressions/expression.ts';
import { defineScalar } from '../definition.ts';

export const currentCatalog = defineScalar({
  name: 'current_catalog',
  signature: { args: [] },
  rewrite: () => textLiteral(CATALOG_NAME),
  doc: 'The name of the one catalog.',
  examples: [{ args: [], gives: 'spark_catalog' }],
});

export const currentDatabase = defineScalar({
  name: 'current_database',
  aliases: ['current_schema'],
  signature: { args: [] },
  rewrite: (_, { database = DEFAULT_DATABASE }) => textLiteral(database),
  doc: 'The database that `USE` chose.',
  examples: [{ args: [], gives: 'default' }],
});
