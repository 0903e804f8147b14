import { type DataType, sameName, structOf } from '../../core/connector/index.ts';
import type { Shape } from './schema.ts';

type Path = readonly string[];

/** The paths that go on into a field, or nothing if all of it is used. */
function pathsInto(name: string, paths: readonly Path[] | undefined): Path[] | undefined {
  const own = paths?.filter(([first]) => sameName(first, name)).map((path) => path.slice(1));
  return own?.some((path) => path.length === 0) ? undefined : own;
}

function elementType(list: DataType, element: Shape): DataType {
  if (list.kind === 'array') return list.element;
  if (list.kind !== 'map' || element.type.kind !== 'struct') return element.type;
  return structOf(element.type.fields.map((field, i) => ({ ...field, type: i === 0 ? list.key : list.value })));
}

/**
 * Makes a file's column give values of the table's type, which may have more fields or wider ones. With `paths`, other
 * fields are left NULL, and their leaves unread.
 */
export function project(shape: Shape, type: DataType, paths?: readonly Path[]): Shape {
  if (shape.kind === 'list') {
    const element = project(shape.element, elementType(type, shape.element));
    return { ...shape, type, element, leaves: element.leaves };
  }
  if (shape.kind === 'leaf' || type.kind !== 'struct' || shape.type.kind !== 'struct') return { ...shape, type };
  const used = shape.type.fields.flatMap(({ name }, i) => {
    const slot = type.fields[i]?.name === name ? i : type.fields.findIndex((field) => sameName(field.name, name));
    const inner = pathsInto(name, paths);
    return slot < 0 || inner?.length === 0
      ? []
      : { slot, field: project(shape.fields[i], type.fields[slot].type, inner) };
  });
  // Only a leaf tells whether the struct itself is NULL.
  const fields = used.length > 0 ? used.map(({ field }) => field) : shape.fields.slice(0, 1);
  return {
    ...shape,
    type,
    fields,
    slots: used.map(({ slot }) => slot),
    leaves: fields.flatMap(({ leaves }) => leaves),
  };
}
