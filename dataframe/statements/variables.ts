/** DECLARE, SET VARIABLE and DROP TEMPORARY VARIABLE. */
import { ONE_ROW, type Relation } from '../../catalyst/syntax/relations.ts';
import type { VariableStatement } from '../../catalyst/syntax/routines.ts';
import { syntaxIn } from '../../catalyst/syntax/search.ts';
import type { Name } from '../../catalyst/syntax/statements.ts';
import { type LiteralTerm, literalTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { variablePaths } from '../../catalyst/syntax/variables.ts';
import { defineError } from '../../core/errors.ts';
import { foldName, quoteParts } from '../../core/names.ts';
import { type DataType, Int, Void } from '../../core/types.ts';
import type { ActionOptions } from '../engine/engine.ts';
import { Query, type Session } from '../query.ts';
import { bind, type Variable } from '../tables/catalog.ts';

const describeMissing = (p: { name: Name }): string => `No variable is named ${quoteParts(p.name)}.`;
const unresolvedVariable = defineError('UNRESOLVED_VARIABLE', describeMissing);
const nothingToDrop = defineError('VARIABLE_NOT_FOUND', describeMissing);

const alreadyDeclared = defineError(
  'VARIABLE_ALREADY_EXISTS',
  (p: { name: Name }) => `The variable ${quoteParts(p.name)} exists already. Use DECLARE OR REPLACE.`,
);

const subqueryInDefault = defineError(
  'INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION',
  () => 'The default of a variable cannot have a subquery. Assign it with SET VARIABLE.',
);

export const variableAsSetting = defineError(
  'UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET',
  (p: { name: string }) => `${quoteParts([p.name])} is a variable, so assign it with SET VARIABLE.`,
);

const assignedTwice = defineError('DUPLICATE_ASSIGNMENTS', () => 'One statement cannot assign a variable twice.');

const wrongValueCount = defineError(
  'ASSIGNMENT_ARITY_MISMATCH',
  (p: { variables: number; columns: number }) =>
    `${p.variables} variable(s) cannot take the values of ${p.columns} column(s).`,
);

const tooManyRows = defineError(
  'ROW_SUBQUERY_TOO_MANY_ROWS',
  () => 'A query that sets variables gave more than one row.',
);

/** The one row of `query`, or NULLs if it has none. */
async function onlyRow(query: Relation, session: Session, options: ActionOptions): Promise<LiteralTerm[]> {
  const limited = bind({ kind: 'limit', input: query, count: literalTerm(2, Int) }, session.catalog);
  const { schema, rows } = await new Query(session, limited).collectValues(options);
  if (rows.length > 1) throw tooManyRows({});
  return schema.map(({ type }, i) => literalTerm(rows[0]?.[i] ?? null, type));
}

export const valuesOf = (items: readonly Term[], session: Session, options: ActionOptions): Promise<LiteralTerm[]> =>
  onlyRow({ kind: 'select', input: ONE_ROW, items }, session, options);

const castTerm = (term: Term, type: DataType | undefined): Term => (type ? { kind: 'cast', term, type } : term);

function keyOf(name: Name): string {
  const path = variablePaths(name).find(({ length }) => length === 1);
  if (!path) throw unresolvedVariable({ name });
  return foldName(path[0]);
}

/** A later value may use an earlier variable. If one fails, none is assigned. */
async function assign(
  names: readonly Name[],
  valueAt: (position: number, variable: Variable) => Term,
  { engine, catalog }: Session,
  options: ActionOptions,
): Promise<void> {
  const keys = names.map(keyOf);
  if (new Set(keys).size < keys.length) throw assignedTwice({});
  const draft = catalog.snapshot();
  for (const [i, key] of keys.entries()) {
    const variable = draft.variables.get(key);
    if (!variable) throw unresolvedVariable({ name: names[i] });
    const cast = castTerm(valueAt(i, variable), variable.value.type);
    const [value] = await valuesOf([cast], { engine, catalog: draft }, options);
    draft.setVariable(key, { ...variable, value });
  }
  for (const key of keys) catalog.setVariable(key, draft.variables.get(key));
}

async function assignRow(
  names: readonly Name[],
  query: Relation,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  const row = await onlyRow(query, session, options);
  if (row.length !== names.length) throw wrongValueCount({ variables: names.length, columns: row.length });
  await assign(names, (i) => row[i], session, options);
}

async function declare(
  { names, replace, type, default: given }: Extract<VariableStatement, { action: 'declare' }>,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  const { catalog } = session;
  if (syntaxIn(given).some(({ kind }) => kind === 'subquery')) throw subqueryInDefault({});
  const initial = given ?? literalTerm(null, Void);
  const [value] = await valuesOf([castTerm(initial, type)], session, options);
  const taken = names.find((name) => catalog.variables.has(keyOf(name)));
  if (taken && !replace) throw alreadyDeclared({ name: taken });
  for (const key of names.map(keyOf)) catalog.setVariable(key, { value, default: initial });
}

export async function runVariableStatement(
  statement: VariableStatement,
  session: Session,
  options: ActionOptions,
): Promise<void> {
  switch (statement.action) {
    case 'declare':
      return declare(statement, session, options);
    case 'set': {
      const { assignments } = statement;
      const names = assignments.map(([name]) => name);
      return assign(names, (i, variable) => assignments[i][1] ?? variable.default, session, options);
    }
    case 'setFromQuery':
      return assignRow(statement.names, statement.query, session, options);
    case 'drop': {
      const { name, ifExists } = statement;
      if (!ifExists && !session.catalog.variables.has(keyOf(name))) throw nothingToDrop({ name });
      session.catalog.setVariable(keyOf(name), undefined);
    }
  }
}
