/** `*`, `table.*` and `struct.*`, each perhaps with an EXCEPT. */
import { defineError } from '../../core/errors.ts';
import { closestName, quoteName, sameName } from '../../core/names.ts';
import { type DataType, sqlTypeName } from '../../core/types.ts';
import { callTerm, type NameTerm, nameTerm, type StarTerm, type Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { cannotExpandStar, unresolvedColumn } from './errors.ts';
import { hasQualifier, type NamedColumn, Scope, visibleColumns } from './scope.ts';
import { findName, resolveTerm } from './terms/terms.ts';

const starOfScalar = defineError(
  'CANNOT_RESOLVE_STAR_EXPAND',
  (p: { name: string; type: string }) => `Only a table or a struct expands with \`*\`, but ${p.name} is ${p.type}.`,
);

const overlappingNames = defineError(
  'EXCEPT_OVERLAPPING_COLUMNS',
  (p: { name: string }) => `${quoteName(p.name)} is left out more than once.`,
);

type Path = readonly string[];

/** The columns of a table, which may be one of an enclosing query. */
function columnsOf(qualifier: Path, scope: Scope | undefined): NamedColumn[] {
  if (!scope) return [];
  if (qualifier.length === 0) return visibleColumns(scope);
  const columns = scope.columns.filter((named) => hasQualifier(named, qualifier));
  return columns.length > 0 ? columns : columnsOf(qualifier, scope.next);
}

function rejectOverlaps(except: readonly NameTerm[], paths: readonly Path[]): void {
  const covers = (outer: Path, inner: Path): boolean =>
    outer.every((part, i) => i < inner.length && sameName(part, inner[i]));
  const repeated = except.find((_, i) => paths.some((other, j) => i !== j && covers(other, paths[i])));
  if (repeated) throw overlappingNames({ name: repeated.parts.join('.') }, { at: repeated.origin });
}

/** A star that `spreadStructs` has left. */
export function expandStar({ qualifier, except = [], origin }: StarTerm, scope: Scope): NamedColumn[] {
  const columns = columnsOf(qualifier, scope);
  if (qualifier.length > 0 && columns.length === 0) {
    const [name, tables] = [qualifier.join('.'), scope.columns.flatMap((named) => named.qualifier)];
    throw cannotExpandStar({ name, nearest: closestName(name, tables) }, { at: origin });
  }
  const own = new Scope(columns);
  const excluded = new Set(except.map((name) => findName(name, own).named));
  const nameOf = (named: NamedColumn): string => (qualifier.length > 0 && named.nameInTable) || named.name;
  return columns
    .filter((named) => !excluded.has(named))
    .map((named) => ({ ...named, name: nameOf(named), hidden: false, needsQualifier: false }));
}

/** The value at `path` without the fields `excluded`; nothing if one of them is the value itself. */
function pruned(path: Path, type: DataType, excluded: readonly Path[]): Term[] {
  if (excluded.length === 0) return [nameTerm(...path)];
  if (excluded.some(({ length }) => length === 0)) return [];
  return [
    { kind: 'alias', name: path[path.length - 1], term: callTerm('struct', ...keptFields(path, type, excluded)) },
  ];
}

function keptFields(path: Path, type: DataType, excluded: readonly Path[]): Term[] {
  if (type.kind !== 'struct') throw starOfScalar({ name: path.join('.'), type: sqlTypeName(type) });
  const names = type.fields.map(({ name }) => name);
  const [unknown] = excluded.find(([first]) => !names.some((name) => sameName(name, first))) ?? [];
  if (unknown !== undefined) throw unresolvedColumn({ name: unknown, nearest: closestName(unknown, names) });
  return type.fields.flatMap((field) => {
    const inside = excluded.filter(([first]) => sameName(first, field.name)).map((parts) => parts.slice(1));
    return pruned([...path, field.name], field.type, inside);
  });
}

function spread(star: StarTerm, scope: Scope, context: Context): Term[] {
  const { qualifier, except = [], origin } = star;
  const columns = columnsOf(qualifier, scope);
  if (columns.length === 0) {
    const struct = { ...nameTerm(...qualifier), origin };
    if (!scope.find(struct)) return [star];
    const paths = except.map(({ parts }) => parts);
    rejectOverlaps(except, paths);
    return keptFields(qualifier, resolveTerm(struct, scope, context).type, paths).map((term) => ({ ...term, origin }));
  }
  const own = new Scope(columns);
  const matches = except.map((name) => findName(name, own));
  rejectOverlaps(
    except,
    matches.map(({ named, fields }) => [`${columns.indexOf(named)}`, ...fields]),
  );
  if (matches.every(({ fields }) => fields.length === 0)) return [star];
  return columns.flatMap((named) => {
    const excluded = matches.filter((match) => match.named === named).map(({ fields }) => fields);
    return pruned([...named.qualifier, named.name], named.column.type, excluded);
  });
}

/** Replaces each star that reaches into a struct by the terms that it stands for. */
export const spreadStructs = (terms: readonly Term[], scope: Scope, context: Context): Term[] =>
  terms.flatMap((term) => (term.kind === 'star' ? spread(term, scope, context) : term));
