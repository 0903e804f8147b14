/** Fits the rows of an INSERT to its table, by Spark's ANSI rules for store assignment. */
import { defineError } from '../../core/errors.ts';
import { closestName, foldName, quoteName, sameName } from '../../core/names.ts';
import {
  Bool,
  type DataType,
  innerTypes,
  isDatetime,
  isNested,
  isNumeric,
  sqlTypeName,
  Void,
} from '../../core/types.ts';
import { castTo } from '../expressions/coercion.ts';
import { type Expression, intLiteral, literal, textLiteral } from '../expressions/expression.ts';
import { call } from '../functions/call.ts';
import { explicitCast } from '../functions/scalar/cast.ts';
import { Projection } from '../plans/build.ts';
import type { Relation, StoredColumn, StoreRelation } from '../syntax/relations.ts';
import { literalTerm, type Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { unresolvedColumn } from './errors.ts';
import { resolveRelation } from './relations.ts';
import { type Resolved, Scope, unqualified, visibleColumns } from './scope.ts';
import { resolveScalar } from './terms/terms.ts';

const describeCounts = (p: { given: number; wanted: number }): string =>
  `INSERT has ${p.given} value(s) in a row for ${p.wanted} column(s).`;
const tooManyColumns = defineError('INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS', describeCounts);
const tooFewColumns = defineError('INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS', describeCounts);

const cannotStore = defineError(
  'INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST',
  (p: { column: string; from: string; to: string }) =>
    `The column ${quoteName(p.column)} is ${p.to}, and takes no ${p.from} without a cast.`,
);

const extraColumn = defineError(
  'INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS',
  (p: { name: string }) => `The table has no column ${quoteName(p.name)} to fill.`,
);

const duplicateColumn = defineError(
  'COLUMN_ALREADY_EXISTS',
  (p: { name: string }) => `The column ${quoteName(p.name)} is named twice. Rename or remove one.`,
);

export function requireDistinctColumns(names: readonly string[]): void {
  const seen = new Set<string>();
  for (const name of names) if (seen.size === seen.add(foldName(name)).size) throw duplicateColumn({ name });
}

function isAssignable(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (isNested(from)) {
    const [ours, theirs] = [innerTypes(from), innerTypes(to)];
    return (
      from.kind === to.kind && ours.length === theirs.length && ours.every((type, i) => isAssignable(type, theirs[i]))
    );
  }
  if (from.kind === to.kind || to.kind === 'string') return true;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

function assign(value: Expression, { name, type, nullable, width }: StoredColumn): Expression {
  if (!isAssignable(value.type, type))
    throw cannotStore({ column: name, from: sqlTypeName(value.type), to: sqlTypeName(type) });
  const cast = castTo(value, type);
  const fitted = width ? call('fit_width', cast, intLiteral(width.length), literal(width.kind === 'char', Bool)) : cast;
  return nullable || !fitted.nullable ? fitted : call('coalesce', fitted, call('missing_value', textLiteral(name)));
}

const defaultOf = (column: StoredColumn): Term => column.default ?? literalTerm(null, Void);

/** Replaces the word DEFAULT where it is a whole value of a VALUES row or of the select list. */
function withDefaults(input: Relation, targets: readonly StoredColumn[]): Relation {
  const fill = (term: Term, i: number): Term => {
    const isDefault = term.kind === 'name' && term.parts.length === 1 && sameName(term.parts[0], 'default');
    const isQuoted = term.origin?.text[term.origin.start] === '`';
    if (!isDefault || isQuoted || i >= targets.length) return term;
    return { kind: 'cast', term: defaultOf(targets[i]), type: targets[i].type };
  };
  if (input.kind === 'values') return { ...input, rows: input.rows.map((row) => row.map(fill)) };
  if (input.kind === 'select' && input.items.every((item) => item.kind !== 'star'))
    return { ...input, items: input.items.map(fill) };
  return input.kind === 'alias' || input.kind === 'with'
    ? { ...input, input: withDefaults(input.input, targets) }
    : input;
}

export function resolveStore({ input, columns, targets, fixed }: StoreRelation, context: Context): Resolved {
  const open = columns.filter(({ name }) => !fixed?.has(foldName(name)));
  const columnsNamed = (names: readonly string[]): StoredColumn[] => {
    requireDistinctColumns(names);
    return names.map((name) => {
      const column = open.find((each) => sameName(each.name, name));
      if (column) return column;
      if (targets === 'byName') throw extraColumn({ name });
      throw unresolvedColumn({
        name,
        nearest: closestName(
          name,
          open.map((each) => each.name),
        ),
      });
    });
  };
  const listed = targets === 'byName' ? undefined : targets ? columnsNamed(targets) : open;
  const resolved = resolveRelation(listed ? withDefaults(input, listed) : input, context);
  const given = visibleColumns(resolved);
  const filled = listed ?? columnsNamed(given.map(({ name }) => name));
  if (given.length !== filled.length)
    throw (given.length > filled.length ? tooManyColumns : tooFewColumns)({
      given: given.length,
      wanted: filled.length,
    });

  const constant = (term: Term): Expression => resolveScalar(term, new Scope([]), context, 'INSERT');
  const valueFor = (column: StoredColumn): Expression => {
    const partitionValue = fixed?.get(foldName(column.name));
    if (partitionValue) return explicitCast(constant(partitionValue), column.type);
    return given[filled.indexOf(column)]?.column ?? explicitCast(constant(defaultOf(column)), column.type);
  };
  const projection = new Projection(resolved.plan);
  const stored = columns.map((column) =>
    unqualified(projection.columnFor(assign(valueFor(column), column), column.name), column.name),
  );
  return { plan: projection.plan, columns: stored };
}
