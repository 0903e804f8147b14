import { explainPlan } from '../catalyst/planner/explain.ts';
import { type Catalog, ONE_ROW, type Relation } from '../catalyst/syntax/relations.ts';
import type { Statement } from '../catalyst/syntax/statements.ts';
import { literalTerm } from '../catalyst/syntax/terms.ts';
import { Int, Text } from '../core/types.ts';
import type { SessionCatalog } from './catalog.ts';
import type { ActionOptions, Engine } from './engine.ts';

export const bind = (input: Relation, catalog: Catalog): Relation => ({ kind: 'bound', catalog, input });

const NO_RESULT: Relation = { kind: 'limit', input: ONE_ROW, count: literalTerm(0, Int) };

/** Carries out a statement, and gives the relation that holds its result. A query is left to its DataFrame to run. */
export async function runStatement(
  statement: Statement,
  engine: Engine,
  catalog: SessionCatalog,
  options: ActionOptions,
): Promise<Relation> {
  switch (statement.kind) {
    case 'query':
      return bind(statement.query, catalog.snapshot());
    case 'explain': {
      const { physical } = await engine.plan(bind(statement.query, catalog), options);
      return {
        kind: 'alias',
        columns: ['plan'],
        input: { kind: 'values', rows: [[literalTerm(explainPlan(physical), Text)]] },
      };
    }
    case 'createView': {
      const definition = bind(statement.query, catalog);
      await engine.schemaOf(definition, options);
      catalog.define(statement.name, definition, statement);
      break;
    }
    case 'dropView':
      if (!statement.ifExists || catalog.has(statement.name)) catalog.drop(statement.name);
      break;
    case 'cache': {
      const { name, query } = statement;
      const definition = query ? bind(query, catalog.snapshot()) : catalog.get(name).definition;
      const table = await engine.materialize(name.join('.'), definition, options);
      if (query) catalog.define(name, definition, { replace: false });
      catalog.get(name).cacheAs(table);
      break;
    }
    case 'uncache':
      if (!statement.ifExists || catalog.has(statement.name)) catalog.get(statement.name).cacheAs(undefined);
      break;
  }
  return NO_RESULT;
}
