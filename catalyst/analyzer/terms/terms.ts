/** Turns terms into typed expressions. */

import { atOrigin, type QuernError } from '../../../core/errors.ts';
import { sameName } from '../../../core/names.ts';
import { Bool, sqlTypeName } from '../../../core/types.ts';
import { castTo } from '../../expressions/coercion.ts';
import {
  type AggregateCall,
  type Expression,
  forEachPart,
  literal,
  replaceParts,
  TRUE,
} from '../../expressions/expression.ts';
import { allOf } from '../../expressions/predicates.ts';
import { printExpression } from '../../expressions/print.ts';
import { applyDefinition, orNull } from '../../functions/call.ts';
import { aggregateFunction, findFunction } from '../../functions/registry.ts';
import { explicitCast } from '../../functions/scalar/cast.ts';
import { parameterCall } from '../../functions/scalar/parameter.ts';
import type { Signature } from '../../functions/signature.ts';
import type { CallTerm, NameTerm, Term } from '../../syntax/terms.ts';
import { variableNamed } from '../../syntax/variables.ts';
import type { Context } from '../context.ts';
import {
  aggregateFilterErrors,
  aliasListWithoutGenerator,
  conditionNotBoolean,
  countOfNothing,
  countOfTable,
  foreignColumn,
  misplacedAggregate,
  misplacedStar,
  nestedAggregate,
  notAnAggregate,
  unresolvedColumn,
} from '../errors.ts';
import { TIME_WINDOW } from '../grouping/time-windows.ts';
import { withOrdering } from '../grouping/within-group.ts';
import type { Match, Scope } from '../scope.ts';
import { expandStar, spreadStructs } from '../stars.ts';
import { bareCall, relativeDatetime, resolveTypedText } from './datetime-terms.ts';
import { inParameterOrder } from './named-arguments.ts';
import { misplacedLambda, readFields, resolveNamedValues, resolveWithLambdas } from './nested.ts';
import { asPlainText, withPadding } from './padding.ts';
import { resolveRoutineCall, routineCalledBy } from './routines.ts';
import { resolveSubquery } from './subqueries.ts';
import { unknownFunction } from './unknown-functions.ts';
import { userFunction } from './user-functions.ts';
import { checkWindowSyntax, forbidWindows, overWindow } from './windows.ts';

export function resolveTerm(term: Term, scope: Scope, context: Context): Expression {
  return atOrigin(term.origin, () => context.limits.expression(() => resolveByKind(term, scope, context)));
}

function resolveByKind(term: Term, scope: Scope, context: Context): Expression {
  switch (term.kind) {
    case 'literal': {
      const slot = context.slots?.get(term);
      return slot === undefined ? literal(term.value, term.type) : parameterCall(slot, term.type);
    }
    case 'typedText':
      return resolveTypedText(term, context.query);
    case 'name':
      return bareCall(term, scope, context.query) ?? resolveName(term, scope, context);
    case 'star':
      throw misplacedStar({});
    case 'call':
      return resolveCall(term, scope, context);
    case 'cast': {
      const operand = asPlainText(resolveTerm(term.term, scope, context), context);
      const cast = relativeDatetime(operand, term.type, context.query) ?? explicitCast(operand, term.type);
      return term.orNull && cast !== operand ? orNull(cast) : cast;
    }
    case 'lambda':
      throw misplacedLambda({});
    case 'alias':
      if (term.names) throw aliasListWithoutGenerator({});
      return resolveTerm(term.term, scope, context);
    case 'subquery':
      return resolveSubquery(term, scope, context);
  }
}

/** Where there can be no aggregate, there can be no window function either. */
export function forbidAggregates(expression: Expression, error: (aggregate: string) => QuernError): void {
  forbidWindows(expression);
  forEachPart(expression, (part) => {
    if (part.kind === 'aggregate') throw error(printExpression(part));
  });
}

/** Resolves a term of `clause`, which may have window functions but no aggregates. */
export function resolveUngrouped(term: Term, scope: Scope, context: Context, clause: string): Expression {
  const expression = resolveTerm(term, scope, context);
  forEachPart(expression, (part) => {
    if (part.kind === 'aggregate')
      throw misplacedAggregate({ aggregate: printExpression(part), clause }, { at: term.origin });
  });
  return expression;
}

/** Resolves a term of `clause`, which sees one row at a time. */
export function resolveScalar(term: Term, scope: Scope, context: Context, clause: string): Expression {
  const expression = resolveUngrouped(term, scope, context, clause);
  atOrigin(term.origin, () => forbidWindows(expression));
  return expression;
}

export function resolveCondition(term: Term, scope: Scope, context: Context): Expression {
  const condition = resolveTerm(term, scope, context);
  if (condition.type.kind === 'boolean' || condition.type.kind === 'void') return castTo(condition, Bool);
  throw conditionNotBoolean(
    { condition: printExpression(condition), type: sqlTypeName(condition.type) },
    { at: term.origin },
  );
}

export function findName(term: NameTerm, scope: Scope): Match {
  const match = scope.find(term);
  if (!match && term.isRenamable) throw foreignColumn({ name: term.parts.join('.') });
  if (!match) throw unresolvedColumn({ name: term.parts.join('.'), nearest: scope.nearestTo(term) }).at(term.origin);
  return match;
}

/** A column hides a variable of its name. */
function resolveName(term: NameTerm, scope: Scope, context: Context): Expression {
  const variable = variableNamed(term.parts, context.catalog);
  if (variable && !scope.find(term))
    return readFields(literal(variable.value.value, variable.value.type), variable.fields);
  const [first, ...rest] = term.parts;
  if (context.timeWindow && sameName(first, 'window') && !scope.find(term))
    return readFields(resolveTerm(context.timeWindow, scope, { ...context, timeWindow: undefined }), rest);
  const { named, fields } = findName(term, scope);
  return readFields(context.arguments?.get(named.column.id) ?? named.column, fields);
}

function resolveArguments({ name, args, distinct }: CallTerm, scope: Scope, context: Context): Expression[] {
  if (name === 'count' && args.length === 0) throw countOfNothing({});
  if (name === 'count' && !distinct && args.length === 1 && args[0].kind === 'star') {
    if (args[0].qualifier.length > 0) throw countOfTable({});
    return [];
  }
  return spreadStructs(args, scope, context).flatMap((arg) =>
    arg.kind === 'star' ? expandStar(arg, scope).map(({ column }) => column) : resolveTerm(arg, scope, context),
  );
}

function resolveScalarArguments(term: CallTerm, signature: Signature, scope: Scope, context: Context): Expression[] {
  if (signature.namesArguments) return resolveNamedValues(term.args, signature.namesArguments, scope, context);
  if (signature.args.some(({ lambda }) => lambda)) return resolveWithLambdas(term, signature.args, scope, context);
  return withPadding(term.name, resolveArguments(term, scope, context), context);
}

function resolveAggregateFilter(term: Term, scope: Scope, context: Context): Expression {
  const filter = resolveTerm(term, scope, context);
  const [params, at] = [{ filter: printExpression(filter) }, { at: term.origin }];
  if (filter.type.kind !== 'boolean' && filter.type.kind !== 'void') throw aggregateFilterErrors.type(params, at);
  forEachPart(filter, ({ kind }) => {
    if (kind === 'aggregate' || kind === 'window') throw aggregateFilterErrors[kind](params, at);
  });
  return castTo(filter, Bool);
}

function resolveCall(term: CallTerm, scope: Scope, context: Context): Expression {
  const { name } = term;
  if (name === 'window' && term.args.length > 2 && scope.find(TIME_WINDOW))
    return resolveName(TIME_WINDOW, scope, context);
  const routine = routineCalledBy(term, context.catalog);
  if (routine) return resolveRoutineCall(routine, term, scope, context);
  const definition = userFunction(term, context) ?? findFunction(name);
  if (!definition?.doc) throw unknownFunction(name);
  if (term.argumentNames) return resolveCall(inParameterOrder(term, definition.signature), scope, context);
  const ordered = withOrdering(definition, term, scope, context);
  checkWindowSyntax(term, definition);
  if (definition.kind === 'scalar') {
    if (term.distinct || term.filter) throw notAnAggregate({ name });
    return applyDefinition(
      definition,
      resolveScalarArguments(term, definition.signature, scope, context),
      context.query,
    );
  }

  const rowScope = term.over ? scope : (scope.inAggregates ?? scope);
  const args = resolveArguments(term, rowScope, context);
  if (term.ignoreNulls && definition.kind === 'aggregate') args[1] = TRUE;
  const filter = term.filter && resolveAggregateFilter(term.filter, rowScope, context);
  for (const input of args) if (!term.over) forbidAggregates(input, (aggregate) => nestedAggregate({ aggregate }));
  // An aggregate may have been rewritten to several, and each of them sees the same rows.
  const restrict = (aggregate: AggregateCall): AggregateCall => ({
    ...aggregate,
    distinct:
      (aggregate.distinct && !term.over) ||
      (term.distinct === true && !aggregateFunction(aggregate.name).ignoresDuplicates),
    filter: filter && aggregate.filter ? allOf([filter, aggregate.filter]) : (filter ?? aggregate.filter),
  });
  const applied = applyDefinition(ordered, args, context.query);
  const restricted =
    definition.kind === 'window'
      ? applied
      : replaceParts(applied, (part) => (part.kind === 'aggregate' ? restrict(part) : undefined));
  return overWindow(restricted, term, scope, context);
}
