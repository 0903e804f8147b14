import { sameName } from '../../core/names.ts';
import type { Relation } from './relations.ts';
import type { CallTerm, Term } from './terms.ts';

type Syntax = Term | Relation;

const OPAQUE = new Set(['literal', 'name', 'source', 'bound']);

/** The terms and relations in `root`, outermost first. It does not look inside those that `enters` refuses. */
export function syntaxIn(root: unknown, enters: (node: Syntax) => boolean = () => true): Syntax[] {
  const found: Syntax[] = [];
  const pending = new Set([root]);
  for (const data of pending) {
    if (typeof data !== 'object' || data === null) continue;
    const node = data as Syntax;
    if (node.kind !== undefined) found.push(node);
    if (node.kind !== undefined && (OPAQUE.has(node.kind) || !enters(node))) continue;
    for (const [key, child] of Object.entries(data)) if (key !== 'origin' && key !== 'type') pending.add(child);
  }
  return found;
}

/** The calls in `terms`, apart from those of subqueries. */
export const callsIn = (terms: readonly Term[]): CallTerm[] =>
  syntaxIn(terms, ({ kind }) => kind !== 'subquery').filter((node) => node.kind === 'call');

/** How often `root` names the table `name`, whether or not an inner WITH has taken that name. */
export const usesOfTable = (root: Relation, name: string): number =>
  syntaxIn(root).filter((node) => node.kind === 'table' && node.name.length === 1 && sameName(node.name[0], name))
    .length;
