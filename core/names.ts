export const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

export const quoteParts = (parts: readonly string[]): string => parts.map(quoteName).join('.');

/** SQL names are case-blind. */
export const foldName = (name: string): string => name.toLowerCase();

export const sameName = (a: string, b: string): boolean => a === b || foldName(a) === foldName(b);

/** Comparing takes time by the product of two lengths, so only the beginning of a long name counts. */
const COMPARED_LENGTH = 128;

const compared = (name: string): string => foldName(name.slice(0, COMPARED_LENGTH));

/** The candidate that the fewest edits turn into `name`. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  let closest: string | undefined;
  let fewestEdits = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const edits = editDistance(compared(name), compared(candidate));
    if (edits < fewestEdits) [closest, fewestEdits] = [candidate, edits];
  }
  return closest;
}

/** The sentence that follows "no such name" in an error message. */
export const suggestion = (nearest: string | undefined): string =>
  nearest === undefined ? '' : ` The closest is ${quoteName(nearest)}.`;

/** Levenshtein distance, with a swap of neighbours as one edit. */
function editDistance(a: string, b: string): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) row[j] = Math.min(row[j], twoAbove[j - 2] + 1);
    }
    [twoAbove, above] = [above, row];
  }
  return above[b.length];
}

export const CATALOG_NAME = 'spark_catalog';
export const DEFAULT_DATABASE = 'default';
