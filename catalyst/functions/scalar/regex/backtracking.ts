/** A bound on the work that a backtracking matcher can do, whatever the text. */
import { sumOf } from '../../../../core/collections.ts';
import type { RegexNode } from './parser.ts';

/** The bound is loose, so this many steps are well under a second. */
const STEP_BUDGET = 2 ** 31;
const LONGEST_TEXT = 2 ** 30;

/** What comes after a node: another, the end of the pattern, or something unknown. */
type Follower = RegexNode | 'end' | undefined;

/** The one character that every match of `node` starts with. */
function firstLiteral(node: RegexNode | undefined): string | undefined {
  switch (node?.kind) {
    case 'character':
      return node.literal;
    case 'sequence':
      return firstLiteral(node.items[0]);
    case 'capture':
      return firstLiteral(node.body);
    case 'repeat':
      return node.min > 0 ? firstLiteral(node.body) : undefined;
    default:
      return undefined;
  }
}

/** Whether a run of `body` can end in only one place, as `\d+` does before `-`. */
function endsOnce(body: RegexNode, next: Follower): boolean {
  if (body.kind !== 'character') return false;
  if (next === 'end') return true;
  const literal = firstLiteral(next);
  return literal !== undefined && !new RegExp(body.source, 'u').test(literal);
}

/** In how many ways `node` can match at one place in a text of `length`, and go on to `next`. */
function waysToMatch(node: RegexNode, next: Follower, length: number): number {
  switch (node.kind) {
    case 'sequence':
      return node.items.reduce((ways, item, i) => ways * waysToMatch(item, node.items[i + 1] ?? next, length), 1);
    case 'choice': {
      const ways = node.items.map((item) => waysToMatch(item, next, length));
      const starts = new Set(node.items.map(firstLiteral));
      const areExclusive = starts.size === ways.length && !starts.has(undefined);
      return areExclusive ? ways.reduce((most, each) => Math.max(most, each)) : sumOf(ways, (each) => each);
    }
    case 'capture':
    case 'atomic':
      return waysToMatch(node.body, next, length);
    case 'look':
      return waysToMatch(node.body, undefined, length);
    case 'repeat': {
      if (endsOnce(node.body, next)) return 1;
      const most = Math.min(node.max, node.min + length);
      const emptyRounds = Math.max(node.min / length, 1);
      return emptyRounds * (most - node.min + 1) * waysToMatch(node.body, undefined, length) ** Math.min(most, 2000);
    }
    default:
      return 1;
  }
}

/** The longest text that is sure to be searched within the budget, or -1. */
export function longestSafeText(root: RegexNode): number {
  const isSafe = (length: number): boolean => length ** 2 * waysToMatch(root, 'end', length) <= STEP_BUDGET;
  let safe = -1;
  for (let length = 8; length <= LONGEST_TEXT && isSafe(length); length = Math.ceil(1.25 * length)) safe = length;
  return safe;
}
