import { getOrCreate } from '../../core/collections.ts';
import type { ColumnNamer } from '../expressions/print.ts';

/** Names columns plainly, and numbers only those that share a name: `id`, `id#2`. So equal plans print alike. */
export function columnNamer(): ColumnNamer {
  const idsByName = new Map<string, number[]>();
  return ({ id, name }) => {
    const ids = getOrCreate(idsByName, name, () => []);
    const position = ids.includes(id) ? ids.indexOf(id) + 1 : ids.push(id);
    return position === 1 ? name : `${name}#${position}`;
  };
}

/** A line for each node, with children indented below their parent. */
export function printTree<Node extends { readonly children: readonly Node[] }>(
  root: Node,
  describe: (node: Node, nameOf: ColumnNamer) => string,
): string {
  const nameOf = columnNamer();
  const lines: string[] = [];
  const visit = (node: Node, indent: string): void => {
    lines.push(`${indent}${describe(node, nameOf)}`.trimEnd());
    for (const child of node.children) visit(child, `${indent}  `);
  };
  visit(root, '');
  return lines.join('\n');
}
