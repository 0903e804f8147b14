import { arrayOf, Binary, type DataType, type Field, mapOf, range, structOf } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import { describeType, type LeafType, leafTypeOf } from './leaf-types.ts';
import type { PhysicalType, SchemaElement } from './metadata.ts';

const MAX_DEPTH = 100;

interface Placed {
  readonly type: DataType;
  /** The definition level from which a value is not NULL. */
  readonly definition: number;
  /** The number of lists around it. */
  readonly repetition: number;
  readonly leaves: readonly Leaf[];
}

/** A primitive column, which has a chunk in each row group. */
export interface Leaf extends LeafType {
  readonly index: number;
  readonly physical: PhysicalType;
  readonly typeLength: number;
  readonly definition: number;
  readonly repetition: number;
  /** Why it cannot be read, if it cannot. */
  readonly unsupported: string | undefined;
}

/** How a value is put together from leaves. A map is a list of structs. */
export type Shape = Placed &
  (
    | { readonly kind: 'leaf' }
    // `slots` are the positions of the first fields in the type. Any field after them is read but not kept.
    | { readonly kind: 'struct'; readonly fields: readonly Shape[]; readonly slots: readonly number[] }
    | { readonly kind: 'list'; readonly element: Shape }
  );

export interface FileColumn extends Field {
  readonly shape: Shape;
}

interface Node extends SchemaElement {
  readonly children: readonly Node[];
  readonly definition: number;
  readonly depth: number;
  readonly leaves: readonly Leaf[];
}

function treeOf(elements: readonly SchemaElement[]): Node[] {
  let next = 1;
  let leafCount = 0;
  function childrenOf({ childCount }: SchemaElement, outer: number, lists: number, nesting: number): Node[] {
    check(nesting <= MAX_DEPTH, `the schema is nested more than ${MAX_DEPTH} deep`);
    check(childCount <= elements.length, 'the schema is cut short');
    return Array.from({ length: childCount }, () => {
      const element = elements[next++];
      check(element?.repetition, 'the schema is cut short');
      const { physical, typeLength } = element;
      const definition = outer + Number(element.repetition !== 'REQUIRED');
      const depth = lists + Number(element.repetition === 'REPEATED');
      const children = childrenOf(element, definition, depth, nesting + 1);
      const leaves = children.flatMap((child) => child.leaves);
      if (physical) {
        const known = leafTypeOf(element);
        const leafType: LeafType = known ?? { type: Binary, conversion: 'none' };
        const unsupported = known ? undefined : describeType(element);
        leaves.push({
          index: leafCount++,
          physical,
          typeLength,
          ...leafType,
          definition,
          repetition: depth,
          unsupported,
        });
      }
      check(leaves.length > 0, `the group '${element.name}' has no fields`);
      return { ...element, children, definition, depth, leaves };
    });
  }
  return childrenOf(elements[0], 0, 0, 0);
}

const placeOf = ({ definition, depth, leaves }: Node): Omit<Placed, 'type'> => ({
  definition,
  repetition: depth,
  leaves,
});

/** A list that is not NULL from just below the level at which `repeated` has an element. */
function listOf(repeated: Node, element: Shape, type: DataType = arrayOf(element.type)): Shape {
  const { definition, depth, leaves } = repeated;
  return { kind: 'list', type, element, definition: definition - 1, repetition: depth - 1, leaves };
}

/** The shape of one occurrence of `node`, by the format's rules for lists and maps, the older spellings included. */
function occurrenceOf(node: Node): Shape {
  if (node.physical) return { kind: 'leaf', type: node.leaves[0].type, ...placeOf(node) };
  const [inner] = node.children;
  const wrapsRepeated = node.children.length === 1 && inner.repetition === 'REPEATED';
  if (wrapsRepeated && node.annotation === 'LIST') {
    const isElement = inner.children.length !== 1 || inner.name === 'array' || inner.name === `${node.name}_tuple`;
    return listOf(inner, isElement ? occurrenceOf(inner) : shapeOf(inner.children[0]));
  }
  if (wrapsRepeated && node.annotation?.startsWith('MAP') && [1, 2].includes(inner.children.length)) {
    const entry = structShape(inner);
    const [key, value] = entry.fields;
    return value ? listOf(inner, entry, mapOf(key.type, value.type)) : listOf(inner, key);
  }
  return structShape(node);
}

function structShape(node: Node): Shape & { kind: 'struct' } {
  const columns = node.children.map(columnOf);
  const type = structOf(columns.map(({ name, type }) => ({ name, type, nullable: true })));
  return {
    kind: 'struct',
    type,
    fields: columns.map(({ shape }) => shape),
    slots: range(columns.length),
    ...placeOf(node),
  };
}

const shapeOf = (node: Node): Shape =>
  node.repetition === 'REPEATED' ? listOf(node, occurrenceOf(node)) : occurrenceOf(node);

function columnOf(node: Node): FileColumn {
  const shape = shapeOf(node);
  return { name: node.name, type: shape.type, nullable: node.repetition === 'OPTIONAL', shape };
}

export const columnsOf = (elements: readonly SchemaElement[]): FileColumn[] => treeOf(elements).map(columnOf);
