import { mapShared } from '../../core/collections.ts';

/** An immutable tree. A transform gives back the same object wherever nothing changed. */
export abstract class TreeNode<Node extends TreeNode<Node>> {
  abstract readonly children: readonly Node[];

  protected abstract copyWithChildren(children: readonly Node[]): Node;

  withChildren(this: Node, children: readonly Node[]): Node {
    const same = children.length === this.children.length && children.every((child, i) => child === this.children[i]);
    return same ? this : this.copyWithChildren(children);
  }

  mapChildren(this: Node, rewrite: (child: Node, index: number) => Node): Node {
    const children = mapShared(this.children, rewrite);
    return children === this.children ? this : this.copyWithChildren(children);
  }

  /** Rewrites a node, and then the children of the result. */
  transformDown(this: Node, rewrite: (node: Node) => Node): Node {
    return rewrite(this).mapChildren((child) => child.transformDown(rewrite));
  }

  /** Rewrites the children of a node, and then the node. */
  transformUp(this: Node, rewrite: (node: Node) => Node): Node {
    return rewrite(this.mapChildren((child) => child.transformUp(rewrite)));
  }

  some(this: Node, test: (node: Node) => boolean): boolean {
    return test(this) || this.children.some((child) => child.some(test));
  }
}
