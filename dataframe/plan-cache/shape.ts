/** Splits a query into the values that may change from run to run, and the rest, which decides its plan. */

import { lookUpTable } from '../../catalyst/analyzer/tables.ts';
import { routineCalledBy } from '../../catalyst/analyzer/terms/routines.ts';
import { markOf } from '../../catalyst/syntax/frame-marks.ts';
import type { Catalog, Relation } from '../../catalyst/syntax/relations.ts';
import type { LiteralTerm, Term } from '../../catalyst/syntax/terms.ts';
import { variableNamed } from '../../catalyst/syntax/variables.ts';
import { getOrCreate } from '../../core/collections.ts';
import type { TableOpener } from '../../core/connector/table.ts';
import { atOrigin } from '../../core/errors.ts';
import { isIntegral, sameType, typeName } from '../../core/types.ts';
import { valueKey } from '../../core/values/value.ts';

export interface Shape {
  /** Queries with the same key, over sources with the same columns, can share a plan. Views are part of it. */
  readonly key: string;
  readonly sources: readonly TableOpener[];
  /** By slot. Equal values share one, so expressions that were equal stay equal. */
  readonly values: readonly LiteralTerm[];
  readonly slots: ReadonlyMap<LiteralTerm, number>;
}

/** These mean the same whether an operand is a literal or not. */
const COMPARISONS = new Set('= == <> != < <= > >= <=> between in isnull isnotnull'.split(' '));
/** So do these, except that beside a decimal a bare integer's digits decide the type of the result. */
const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);

/** Terms under these keys give no column its name, which would spell out their values. */
const UNNAMED = new Set(['condition', 'having', 'on']);

const identities = new WeakMap<object, number>();
let lastIdentity = 0;
const identityOf = (thing: object | undefined): number =>
  thing ? getOrCreate(identities, thing, () => ++lastIdentity) : 0;

/** The literal that `operand` is, if the call of `name` need not know its value until it runs. */
function variableIn(name: string, operand: Term): LiteralTerm | undefined {
  const term = operand.kind === 'cast' ? operand.term : operand;
  if (term.kind !== 'literal' || term.value === null) return undefined;
  if (operand.kind === 'cast' && !sameType(operand.type, term.type)) return undefined;
  const isBareInteger = term === operand && isIntegral(term.type);
  return COMPARISONS.has(name) || (ARITHMETIC.has(name) && !isBareInteger) ? term : undefined;
}

export const textOf = ({ value, type }: LiteralTerm): string => `${typeName(type)}:${valueKey(value)}`;

export function shapeOf(root: Relation): Shape {
  const pending: { node: object; catalog: Catalog | undefined; isUnnamed: boolean }[] = [];
  const numbers = [new Map<object, number>(), new Map<object, number>()];
  const sources = new Map<TableOpener, number>();
  const variables: LiteralTerm[] = [];
  const fixed = new Set<string>();

  function refer(data: unknown, catalog: Catalog | undefined, isUnnamed: boolean): string {
    if (typeof data === 'function') return `f${identityOf(data)}`;
    if (typeof data !== 'object' || data === null) return typeof data === 'string' ? JSON.stringify(data) : `${data}`;
    return `#${getOrCreate(numbers[Number(isUnnamed)], data, () => pending.push({ node: data, catalog, isUnnamed }))}`;
  }

  function describe(data: object, catalog: Catalog | undefined, isUnnamed: boolean): string {
    const node = data as Relation | Term;
    switch (node.kind) {
      case 'literal':
        fixed.add(textOf(node));
        return textOf(node);
      case 'source':
        return `source ${getOrCreate(sources, node.open, () => sources.size)}`;
      case 'bound':
        return `bound ${refer(node.input, node.catalog, false)}`;
    }
    if (data instanceof Map || data instanceof Set) return refer([...data], catalog, isUnnamed);
    let text = '';
    for (const key in data) {
      if (key === 'origin') continue;
      if (key === 'args' && node.kind === 'call' && isUnnamed) {
        for (const operand of node.args) {
          const variable = variableIn(node.name, operand);
          text += variable ? `?${operand.kind}${variables.push(variable)},` : `${refer(operand, catalog, true)},`;
        }
        continue;
      }
      const isAliased = key === 'term' && node.kind === 'alias';
      const hasNoName = key !== 'query' && (isUnnamed || isAliased || UNNAMED.has(key));
      text += `${key}:${refer(Reflect.get(data, key), catalog, hasNoName)},`;
    }
    if (node.kind === 'call') text += identityOf(node.find?.() ?? catalog?.findFunction?.(node.name));
    if (catalog && node.kind === 'name') text += identityOf(variableNamed(node.parts, catalog)?.value);
    const routine = catalog && node.kind === 'call' ? routineCalledBy(node, catalog) : undefined;
    if (routine) text += ` ${identityOf(routine)}${refer([routine.body, routine.parameters], routine.catalog, false)}`;
    if (catalog && (node.kind === 'table' || node.kind === 'file')) {
      const found = atOrigin(node.origin, () => lookUpTable(node, catalog));
      text += refer(found, catalog, false) + JSON.stringify(node.kind === 'table' && catalog.fullName?.(node.name));
    }
    return text;
  }

  let key = refer(root, undefined, false);
  for (const { node, catalog, isUnnamed } of pending)
    key += `\n${describe(node, catalog, isUnnamed)} ${markOf(node) ?? ''}`;

  const values: LiteralTerm[] = [];
  const slots = new Map<LiteralTerm, number>();
  const slotsByText = new Map<string, number>();
  for (const variable of variables) {
    const text = textOf(variable);
    // It may have to match its fixed twin, as an item must match its key in GROUP BY.
    const slot = fixed.has(text) ? undefined : getOrCreate(slotsByText, text, () => values.push(variable) - 1);
    if (slot !== undefined) slots.set(variable, slot);
    key += `\n${slot === undefined ? text : `${slot} ${typeName(variable.type)}`}`;
  }
  return { key, sources: [...sources.keys()], values, slots };
}
