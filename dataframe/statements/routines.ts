/** CREATE FUNCTION and DROP FUNCTION. */
import { routineCalledBy } from '../../catalyst/analyzer/terms/routines.ts';
import { findFunction } from '../../catalyst/functions/registry.ts';
import { ONE_ROW, type Relation } from '../../catalyst/syntax/relations.ts';
import type { Routine, RoutineDefinition, RoutineStatement } from '../../catalyst/syntax/routines.ts';
import { syntaxIn } from '../../catalyst/syntax/search.ts';
import type { Name } from '../../catalyst/syntax/statements.ts';
import { type CallTerm, literalTerm } from '../../catalyst/syntax/terms.ts';
import { tableFunctions } from '../../catalyst/table-functions/registry.ts';
import { defineError, type ErrorFactory, QuernError } from '../../core/errors.ts';
import { foldName, quoteParts } from '../../core/names.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { bind, type SessionCatalog } from '../tables/catalog.ts';
import { keeperOf } from '../tables/keepers.ts';

const routineError = (code: string, problem: string): ErrorFactory<{ name: Name }> =>
  defineError(code, (p: { name: Name }) => `The function ${quoteParts(p.name)} ${problem}.`);

const nameTaken = routineError('ROUTINE_ALREADY_EXISTS', 'exists already');
const notFound = routineError('ROUTINE_NOT_FOUND', 'is not one that CREATE FUNCTION has made');
const qualifiedTemporary = routineError('INVALID_SQL_SYNTAX', 'is temporary, so it is in no database');
const repeatedParameter = routineError('DUPLICATE_ROUTINE_PARAMETER_NAMES', 'has two parameters of one name');
const repeatedColumn = routineError('DUPLICATE_ROUTINE_RETURNS_COLUMNS', 'returns two columns of one name');
const callsItself = routineError('CYCLIC_FUNCTION_REFERENCE', 'would call itself');
const misplacedDefault = routineError(
  'USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION',
  'has a parameter without a default after one with a default',
);

const usesTemporary = defineError(
  'INVALID_TEMP_OBJ_REFERENCE',
  () => 'A view or a function that is not temporary cannot use a variable, a temporary view or a temporary function.',
);

/** `analyze` repeats an analysis that has succeeded, with the temporary names hidden. */
export async function withoutTemporaryNames(analyze: () => Promise<unknown>): Promise<void> {
  try {
    await analyze();
  } catch (error) {
    throw error instanceof QuernError ? usesTemporary({}, { cause: error }) : error;
  }
}

function pathOf(name: Name, isTemporary: boolean, catalog: SessionCatalog): Name {
  if (!isTemporary) return catalog.pathFor(name);
  if (name.length > 1) throw qualifiedTemporary({ name });
  return name.map(foldName);
}

const hasRepeat = (named: readonly { name: string }[]): boolean =>
  new Set(named.map(({ name }) => foldName(name))).size < named.length;

function checkSignature(definition: RoutineDefinition): void {
  const { name, parameters } = definition;
  if (hasRepeat(parameters)) throw repeatedParameter({ name });
  if (definition.gives === 'rows' && hasRepeat(definition.columns ?? [])) throw repeatedColumn({ name });
  if (parameters.some((parameter, i) => !parameter.default && parameters[i - 1]?.default))
    throw misplacedDefault({ name });
}

function calls(caller: Routine, wanted: Routine): boolean {
  const reached = new Set([caller]);
  for (const { body, parameters, catalog } of reached) {
    for (const node of syntaxIn([body, parameters])) {
      const callee = node.kind === 'call' ? routineCalledBy(node, catalog) : undefined;
      if (callee === wanted) return true;
      if (callee) reached.add(callee);
    }
  }
  return false;
}

/** Analyzes a call of the function, with a default or NULL for each parameter. */
async function checkBody(routine: Routine, { engine, catalog }: Session, options: ActionOptions): Promise<void> {
  const args = routine.parameters.filter((parameter) => !parameter.default).map(({ type }) => literalTerm(null, type));
  const call: CallTerm = { kind: 'call', name: routine.name.join('.'), args };
  const query: Relation =
    routine.gives === 'rows' ? { kind: 'function', call } : { kind: 'select', input: ONE_ROW, items: [call] };
  const trial = catalog.snapshot();
  trial.setRoutine(routine.name, routine);
  await engine.schemaOf(bind(query, trial), options);
}

async function create(
  { definition, isTemporary, whenExists }: Extract<RoutineStatement, { action: 'create' }>,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  const { catalog } = session;
  const name = pathOf(definition.name, isTemporary, catalog);
  checkSignature(definition);
  const { currentDatabase } = catalog;
  const routine = { ...definition, name, catalog: catalog.seenFrom(name) };
  const isBuiltIn = isTemporary && (findFunction(name[0])?.doc || tableFunctions().has(name[0]));
  const mayCreate = (): boolean => {
    const existing = catalog.routineAt(pathOf(name, isTemporary, catalog));
    if (existing && whenExists === 'ignore') return false;
    if (isBuiltIn || (existing && whenExists === 'fail')) throw nameTaken({ name });
    if (existing && calls(routine, existing)) throw callsItself({ name });
    return true;
  };
  if (!mayCreate()) return;
  await checkBody({ ...routine, catalog }, session, options);
  if (!isTemporary) await withoutTemporaryNames(() => checkBody(routine, session, options));
  await keeperOf(name, session).putRoutine(routine, currentDatabase, mayCreate);
}

export async function runRoutineStatement(
  statement: RoutineStatement,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  if (statement.action === 'create') return create(statement, session, options);
  const { catalog } = session;
  const name = pathOf(statement.name, statement.isTemporary, catalog);
  await keeperOf(name, session).dropRoutine(name, () => {
    const exists = catalog.routineAt(name) !== undefined;
    if (!exists && !statement.ifExists) throw notFound({ name });
    return exists;
  });
}
