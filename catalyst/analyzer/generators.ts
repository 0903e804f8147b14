/** Functions that give rows: in FROM, in a LATERAL VIEW and in a select list. */

import { defineError } from '../../core/errors.ts';
import { closestName, quoteName, suggestion } from '../../core/names.ts';
import { evaluateConstant } from '../codegen/constant.ts';
import { type Attribute, type Expression, literal } from '../expressions/expression.ts';
import { findFunction } from '../functions/registry.ts';
import { matchParameters } from '../functions/signature.ts';
import { oneRow } from '../plans/build.ts';
import type { FunctionRelation, GenerateRelation, Relation, SelectRelation } from '../syntax/relations.ts';
import { callsIn } from '../syntax/search.ts';
import { type CallTerm, nameTerm, type Term } from '../syntax/terms.ts';
import type { Produced, TableFunction } from '../table-functions/definition.ts';
import { isGenerator, tableFunctions } from '../table-functions/registry.ts';
import type { Context } from './context.ts';
import { withTimeWindow } from './grouping/time-windows.ts';
import { resolveRelation } from './relations.ts';
import { type NamedColumn, type Resolved, Scope } from './scope.ts';
import { inParameterOrder } from './terms/named-arguments.ts';
import { resolveRoutineRows, routineCalledBy } from './terms/routines.ts';
import { resolveScalar } from './terms/terms.ts';
import { rejectLeftOutFunction } from './terms/unknown-functions.ts';
import { userTableFunction } from './terms/user-functions.ts';

const unknownTableFunction = defineError(
  'UNRESOLVABLE_TABLE_VALUED_FUNCTION',
  (p: { name: string; nearest: string | undefined }) =>
    `No table function is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

const notAGenerator = defineError(
  'UNSUPPORTED_GENERATOR.NOT_GENERATOR',
  (p: { name: string }) => `${quoteName(p.name)} is not a generator, such as \`explode\`.`,
);

const describeAliases = (p: { names: number; columns: number }): string =>
  `${p.names} name(s) are given for a function that gives ${p.columns} column(s).`;
const tableAliasMismatch = defineError('NUM_TABLE_VALUE_ALIASES_MISMATCH', describeAliases);
const generatorAliasMismatch = defineError('UDTF_ALIAS_NUMBER_MISMATCH', describeAliases);

function definitionOf(term: CallTerm, context: Context): TableFunction {
  const { name } = term;
  const definition = userTableFunction(term, context) ?? tableFunctions().get(name);
  if (definition) return definition;
  rejectLeftOutFunction(name);
  throw unknownTableFunction({ name, nearest: closestName(name, tableFunctions().keys()) });
}

function produce(term: CallTerm, input: Resolved, outer: boolean, context: Context): Produced {
  const definition = definitionOf(term, context);
  const scope = new Scope(input.columns, context.outer);
  const given = inParameterOrder(term, definition.signature).args.map((argument) =>
    resolveScalar(argument, scope, context, `the arguments of ${term.name}`),
  );
  const fold = (constant: Expression): Expression =>
    literal(evaluateConstant(constant, context.query.timeZone), constant.type);
  const args = matchParameters(term.name, definition.signature, given, fold);
  return definition.kind === 'source'
    ? definition.produce(args, context.query)
    : definition.produce({ input: input.plan, args, outer, context: context.query });
}

function namedAs(columns: readonly Attribute[], relation: FunctionRelation | GenerateRelation): NamedColumn[] {
  const { name, columns: names } = relation;
  if (names && names.length !== columns.length) {
    const mismatch = relation.kind === 'function' ? tableAliasMismatch : generatorAliasMismatch;
    throw mismatch({ names: names.length, columns: columns.length });
  }
  const qualifier = name === undefined ? [] : [name];
  return columns.map((column, i) => ({ column, name: names?.[i] ?? column.name, qualifier }));
}

export function resolveFunction(relation: FunctionRelation, context: Context): Resolved {
  const routine = routineCalledBy(relation.call, context.catalog);
  const { plan, columns } = routine
    ? resolveRoutineRows(routine, relation.call, context)
    : produce(relation.call, { plan: oneRow(), columns: [] }, false, context);
  return { plan, columns: namedAs(columns, relation) };
}

export function resolveGenerate(relation: GenerateRelation, context: Context): Resolved {
  const { call, outer = false, placement } = relation;
  if ((!call.find && findFunction(call.name)) || definitionOf(call, context).kind !== 'generator')
    throw notAGenerator({ name: call.name });
  const input = resolveRelation(relation.input, context);
  const { plan, columns } = produce(call, input, outer, context);
  const added = namedAs(columns, relation);
  if (placement === 'hidden')
    return { plan, columns: [...input.columns, ...added.map((named) => ({ ...named, hidden: true }))] };
  if (!placement) return { plan, columns: [...input.columns, ...added] };
  const isArgument = ({ name }: NamedColumn): boolean => name.startsWith(`${relation.name} `);
  const place = input.columns.findIndex(isArgument);
  return { plan, columns: input.columns.filter((named) => !isArgument(named)).toSpliced(place, 0, ...added) };
}

type Generation = Omit<GenerateRelation, 'input'> & { readonly name: string };

export const callsGenerator = (term: Term): term is CallTerm =>
  term.kind === 'call' && (isGenerator(term.name) || term.find?.().kind === 'generator');

function generationIn(item: Term, position: number): Generation | undefined {
  const call = item.kind === 'alias' ? item.term : item;
  if (!callsGenerator(call)) return undefined;
  const columns = item.kind === 'alias' ? (item.names ?? [item.name]) : undefined;
  return { kind: 'generate', call, columns, name: `generator ${position + 1}`, origin: item.origin };
}

const stackOn = (input: Relation, generations: readonly (Generation | undefined)[]): Relation =>
  generations.reduce((below: Relation, generation) => (generation ? { ...generation, input: below } : below), input);

/** Generators that run on the rows of the input, before the other items. */
function generateFirst(select: SelectRelation, generations: readonly (Generation | undefined)[]): Relation {
  const items = select.items.map((item, i): Term => {
    const generation = generations[i];
    return generation ? { kind: 'star', qualifier: [generation.name] } : item;
  });
  const hidden = generations.map((generation) => generation && { ...generation, placement: 'hidden' as const });
  return { ...select, items, input: stackOn(select.input, hidden) };
}

/** Generators that run on the result of the select list, which computes their arguments in their place. */
function generateLast(select: SelectRelation, generations: readonly (Generation | undefined)[]): Relation {
  const items: Term[] = [];
  const above = generations.map((generation, position): Generation | undefined => {
    if (!generation) return void items.push(select.items[position]);
    const args = generation.call.args.map((term, i) => {
      const name = `${generation.name} argument ${i + 1}`;
      items.push({ kind: 'alias', term, name });
      return term.kind === 'literal' ? term : nameTerm(name);
    });
    return { ...generation, call: { ...generation.call, args }, placement: 'for arguments' };
  });
  const input = stackOn({ ...select, items, distinct: false }, above);
  return select.distinct ? { kind: 'select', input, items: [{ kind: 'star', qualifier: [] }], distinct: true } : input;
}

/** A select list without generators, which become relations of their own. Anything else is left as it is. */
export function withoutGenerators(written: Relation): Relation {
  if (written.kind !== 'select') return written;
  const relation = withTimeWindow(written);
  const generations = relation.items.map(generationIn);
  if (!generations.some(Boolean)) return relation;
  const seesManyRows =
    relation.groupBy ||
    relation.having ||
    callsIn(relation.items).some((call) => call.over || findFunction(call.name)?.kind === 'aggregate');
  return (seesManyRows ? generateLast : generateFirst)(relation, generations);
}
