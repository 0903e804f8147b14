/** Writes out the body of a function that is defined in SQL, so that the optimizer sees through it. */

import { defineError } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import { type Attribute, type Expression, newColumn, somePart, TRUE } from '../../expressions/expression.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { findFunction } from '../../functions/registry.ts';
import { explicitCast } from '../../functions/scalar/cast.ts';
import { wrongArgumentCount } from '../../functions/signature.ts';
import { oneRow, Projection } from '../../plans/build.ts';
import type { Catalog } from '../../syntax/relations.ts';
import type { Routine } from '../../syntax/routines.ts';
import type { CallTerm, Term } from '../../syntax/terms.ts';
import type { Produced } from '../../table-functions/definition.ts';
import { tableFunctions } from '../../table-functions/registry.ts';
import type { Context } from '../context.ts';
import { notAnAggregate } from '../errors.ts';
import { joined } from '../joins.ts';
import { resolveRelation } from '../relations.ts';
import { type NamedColumn, Scope, visibleColumns } from '../scope.ts';
import { inlineItems } from '../select-items.ts';
import { missingArgument, placedArguments } from './named-arguments.ts';
import { resolveScalar, resolveTerm } from './terms.ts';

const notScalar = defineError(
  'NOT_A_SCALAR_FUNCTION',
  (p: { name: string }) => `${quoteName(p.name)} gives rows, so it must stand in FROM.`,
);

const notTabular = defineError(
  'NOT_A_TABLE_FUNCTION',
  (p: { name: string }) => `${quoteName(p.name)} gives a value, so it cannot stand in FROM.`,
);

const wrongColumnCount = defineError(
  'USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH',
  (p: { declared: number; actual: number }) =>
    `The function declares ${p.declared} column(s), but its query has ${p.actual}.`,
);

/** A built-in function hides one of its name in the current database. */
export function routineCalledBy({ name, find }: CallTerm, catalog: Catalog): Routine | undefined {
  const routine = find ? undefined : catalog.findRoutine?.(name);
  return routine && !findFunction(name)?.doc && !tableFunctions().has(name) ? routine : undefined;
}

const insideOf = ({ catalog }: Routine, context: Context): Context => ({
  ...context,
  catalog,
  commonTables: new Map(),
  outer: undefined,
  outerAggregates: undefined,
  windows: undefined,
});

function argumentsOf(
  routine: Routine,
  term: CallTerm,
  resolve: (term: Term) => Expression,
  context: Context,
): Expression[] {
  const { parameters } = routine;
  const given = placedArguments(
    term,
    parameters.map(({ name }) => name),
  );
  const miscount = { name: term.name, expected: `${parameters.length}`, actual: term.args.length };
  if (given.length > parameters.length) throw wrongArgumentCount(miscount);
  return parameters.map(({ name, type, default: usual }, i) => {
    const argument = given[i];
    if (argument) return explicitCast(resolve(argument), type);
    if (!usual)
      throw term.argumentNames ? missingArgument({ name: term.name, parameter: name }) : wrongArgumentCount(miscount);
    return explicitCast(resolveScalar(usual, new Scope([]), insideOf(routine, context), 'a default'), type);
  });
}

const asParameter = (routine: Routine, position: number, column: Attribute): NamedColumn => ({
  name: routine.parameters[position].name,
  column,
  qualifier: routine.name.slice(-1),
});

/** Such an argument means the same within a subquery of the body. */
const isRowWise = (argument: Expression): boolean =>
  isDeterministic(argument) && !somePart(argument, ({ kind }) => ['aggregate', 'window', 'subquery'].includes(kind));

export function resolveRoutineCall(routine: Routine, term: CallTerm, scope: Scope, context: Context): Expression {
  if (routine.gives !== 'value') throw notScalar({ name: term.name });
  if (term.distinct || term.filter || term.over || term.withinGroup || term.ignoreNulls)
    throw notAnAggregate({ name: term.name });
  const args = argumentsOf(routine, term, (argument) => resolveTerm(argument, scope, context), context);
  const items = args.map((expression, i) => {
    const placeholder = newColumn(routine.parameters[i].name, expression);
    return { named: asParameter(routine, i, placeholder), expression, term, uses: [] };
  });
  const parameters = new Scope(items.map(({ named }) => named));
  const rowWise = items.filter(({ expression }) => isRowWise(expression));
  const inside = {
    ...insideOf(routine, context),
    arguments: new Map(rowWise.map(({ named, expression }) => [named.column.id, expression])),
  };
  const body = resolveScalar(routine.body, parameters, inside, 'the body of a function');
  return inlineItems(routine.type ? explicitCast(body, routine.type) : body, items);
}

/** The arguments make one row, to which the body is joined laterally. */
export function resolveRoutineRows(routine: Routine, term: CallTerm, context: Context): Produced {
  if (routine.gives !== 'rows') throw notTabular({ name: term.name });
  const scope = new Scope([], context.outer);
  const resolve = (argument: Term): Expression =>
    resolveScalar(argument, scope, context, `the arguments of ${term.name}`);
  const row = new Projection(oneRow());
  const parameters = argumentsOf(routine, term, resolve, context).map((value, i) =>
    asParameter(routine, i, row.columnFor(value, routine.parameters[i].name)),
  );
  const body = resolveRelation(routine.body, { ...insideOf(routine, context), outer: new Scope(parameters) });
  const given = visibleColumns(body);
  const declared = routine.columns ?? given.map(({ name, column }) => ({ name, type: column.type }));
  if (declared.length !== given.length) throw wrongColumnCount({ declared: declared.length, actual: given.length });
  const result = new Projection(joined('inner', { plan: row.plan, columns: [] }, body, TRUE).plan);
  const columns = declared.map(({ name, type }, i) => ({
    ...result.columnFor(explicitCast(given[i].column, type), name),
    name,
  }));
  return { plan: result.plan, columns };
}
