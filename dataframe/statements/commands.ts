import { ONE_ROW, type Relation } from '../../catalyst/syntax/relations.ts';
import type { Statement } from '../../catalyst/syntax/statements.ts';
import { literalTerm } from '../../catalyst/syntax/terms.ts';
import { Int, Text } from '../../core/types.ts';
import { onlyQueries } from '../engine/confinement.ts';
import type { ActionOptions, Engine } from '../engine/engine.ts';
import { explain } from '../explain/text.ts';
import { bind, type SessionCatalog } from '../tables/catalog.ts';
import { alter } from './alter.ts';
import { analyzeTable } from './analyze.ts';
import { runDatabaseStatement } from './databases.ts';
import { describe } from './describe.ts';
import { immediateStatement } from './immediate.ts';
import { createProjection, dropProjection } from './projections.ts';
import { runRoutineStatement } from './routines.ts';
import { runSettingStatement } from './settings.ts';
import { show } from './show.ts';
import { createTable, drop, tableNamed } from './tables.ts';
import { runVariableStatement, variableAsSetting } from './variables.ts';
import { cache, clearCache, createView, refresh, uncache } from './views.ts';
import { insert, truncate } from './writes.ts';

const NO_RESULT: Relation = { kind: 'limit', input: ONE_ROW, count: literalTerm(0, Int) };

/** Carries out a statement, and gives the relation that holds its result. A query is left to its DataFrame to run. */
export async function runStatement(
  statement: Statement,
  engine: Engine,
  catalog: SessionCatalog,
  action: ActionOptions,
): Promise<Relation> {
  if (engine.settings.limits && statement.kind !== 'query') throw onlyQueries({});
  const session = { engine, catalog };
  const options = { ...action, engine };
  await catalog.refresh();
  switch (statement.kind) {
    case 'query':
      return bind(statement.query, catalog.snapshot());
    case 'explain': {
      const text = await explain(engine, bind(statement.query, catalog), statement.mode, options);
      return {
        kind: 'alias',
        columns: ['plan'],
        input: { kind: 'values', rows: [[literalTerm(text, Text)]] },
      };
    }
    case 'createView':
      await createView(statement, session, options);
      break;
    case 'createTable':
      await createTable(statement, session, options);
      break;
    case 'createProjection':
      await createProjection(statement, session, options);
      break;
    case 'dropProjection':
      await dropProjection(statement, session);
      break;
    case 'optimize':
      await tableNamed(catalog, statement.name, 'OPTIMIZE').inTurn((table) => table.optimize(options));
      break;
    case 'vacuum':
      await catalog.warehouse?.vacuum(statement.hours);
      break;
    case 'drop':
      await drop(statement, session);
      break;
    case 'insert':
      await insert(statement.inserts, session, options);
      break;
    case 'truncate':
      await truncate(statement.name, statement.partition, session, options);
      break;
    case 'alter':
      await alter(statement, session, options);
      break;
    case 'database':
      await runDatabaseStatement(statement, session);
      break;
    case 'setting':
      if (statement.action === 'set' && catalog.findVariable(statement.key))
        throw variableAsSetting({ name: statement.key });
      return runSettingStatement(statement, engine) ?? NO_RESULT;
    case 'variable':
      await runVariableStatement(statement, session, options);
      break;
    case 'routine':
      await runRoutineStatement(statement, session, options);
      break;
    case 'execute':
      return runStatement(await immediateStatement(statement, session, options), engine, catalog, options);
    case 'show':
      return show(statement, session, options);
    case 'describe':
      return describe(statement, session, options);
    case 'refresh':
      refresh(statement.name, session);
      break;
    case 'clearCache':
      clearCache(session);
      break;
    case 'analyze':
      await analyzeTable(statement, session, options);
      break;
    case 'cache':
      await cache(statement, session, options);
      break;
    case 'uncache':
      uncache(statement, session);
      break;
  }
  return NO_RESULT;
}
