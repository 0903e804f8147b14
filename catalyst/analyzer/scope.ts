import { getOrCreate, uniqueBy } from '../../core/collections.ts';
import { closestName, foldName, sameName } from '../../core/names.ts';
import type { Attribute } from '../expressions/expression.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import type { NameTerm } from '../syntax/terms.ts';
import { ambiguousReference } from './errors.ts';

/** A column as a query can name it. Renaming a column changes only this, and leaves the plan as it is. */
export interface NamedColumn {
  readonly name: string;
  readonly column: Attribute;
  readonly qualifier: readonly string[];
  /** What follows the qualifier, if a join of DataFrames has given `name` a suffix. */
  readonly nameInTable?: string | undefined;
  /** The DataFrames that the column came through. */
  readonly tags?: TagList | undefined;
  /** Not part of `*`, and found only when nothing else is: a side's own copy of a USING column. */
  readonly hidden?: boolean;
  /** Found only through its table, as a column is that a pipe has dropped. */
  readonly needsQualifier?: boolean;
}

export interface TagList {
  readonly tag: number;
  /** What the column was called there. */
  readonly name: string;
  readonly earlier: TagList | undefined;
}

/** A relation with its names resolved. The plan may hold further columns, which can no longer be named. */
export interface Resolved {
  readonly plan: LogicalPlan;
  readonly columns: readonly NamedColumn[];
}

export const visibleColumns = ({ columns }: Pick<Resolved, 'columns'>): NamedColumn[] =>
  columns.filter(({ hidden }) => !hidden);

export const unqualified = (column: Attribute, name = column.name): NamedColumn => ({ name, column, qualifier: [] });

export function hasQualifier({ qualifier, needsQualifier }: NamedColumn, wanted: readonly string[]): boolean {
  if (wanted.length === 0) return !needsQualifier;
  const skipped = qualifier.length - wanted.length;
  return skipped >= 0 && wanted.every((part, i) => sameName(part, qualifier[skipped + i]));
}

function hasTag({ tags }: NamedColumn, wanted: number, name: string): boolean {
  let list = tags;
  while (list && list.tag !== wanted) list = list.earlier;
  return list !== undefined && sameName(list.name, name);
}

export interface Match {
  readonly named: NamedColumn;
  /** The parts of the name that are left over, which name struct fields. */
  readonly fields: readonly string[];
}

/** The columns that an expression can name, and the scope in which to look next. */
export class Scope {
  private byName: Map<string, NamedColumn[]> | undefined;
  private byNameInTable: Map<string, NamedColumn[]> | undefined;

  constructor(
    readonly columns: readonly NamedColumn[],
    readonly next?: Scope | undefined,
    /** The scope for the arguments of aggregates, if it is not this one. */
    readonly inAggregates?: Scope | undefined,
  ) {}

  find(term: NameTerm): Match | undefined {
    return this.findHere(term) ?? this.next?.find(term);
  }

  /** The longest qualifier that matches wins. */
  findHere(term: NameTerm): Match | undefined {
    const { parts, whole, tag, isRenamable } = term;
    const exact = whole === undefined ? undefined : this.findHere({ ...term, parts: [whole], whole: undefined });
    if (exact) return exact;
    for (let length = parts.length - 1; length >= 0; length--) {
      const qualifier = parts.slice(0, length);
      const name = parts[length];
      const candidates = (isRenamable ? this.columns : this.named(name, length > 0)).filter(
        (named) => hasQualifier(named, qualifier) && (tag === undefined || hasTag(named, tag, name)),
      );
      const visible = visibleColumns({ columns: candidates });
      const distinct = uniqueBy(visible.length > 0 ? visible : candidates, ({ column }) => column.id);
      if (distinct.length > 1) throw ambiguousReference({ name: parts.join('.'), candidates: distinct.map(fullName) });
      if (distinct.length === 1) return { named: distinct[0], fields: parts.slice(length + 1) };
    }
    return undefined;
  }

  nearestTo({ parts }: NameTerm): string | undefined {
    return closestName(
      parts.join('.'),
      this.allColumns().map((named) => [...named.qualifier, named.name].slice(-parts.length).join('.')),
    );
  }

  private named(name: string, isQualified: boolean): readonly NamedColumn[] {
    if (isQualified) this.byNameInTable ??= indexed(this.columns, (named) => named.nameInTable ?? named.name);
    else this.byName ??= indexed(this.columns, (named) => named.name);
    return (isQualified ? this.byNameInTable : this.byName)?.get(foldName(name)) ?? [];
  }

  private allColumns(): NamedColumn[] {
    return [...this.columns, ...(this.next?.allColumns() ?? [])];
  }
}

const fullName = ({ qualifier, name }: NamedColumn): string => [...qualifier, name].join('.');

function indexed(columns: readonly NamedColumn[], nameOf: (named: NamedColumn) => string): Map<string, NamedColumn[]> {
  const index = new Map<string, NamedColumn[]>();
  for (const named of columns) getOrCreate(index, foldName(nameOf(named)), () => []).push(named);
  return index;
}
