import type { ScanRequest, StructType } from '../../core/connector/index.ts';
import type { FileColumn, Shape } from './schema.ts';

function pruned(shape: Shape, paths: readonly (readonly string[])[]): Shape {
  if (paths.length === 0) return { ...shape, leaves: [] };
  if (shape.kind !== 'struct' || paths.some((path) => path.length === 0)) return shape;
  const fields = (shape.type as StructType).fields.map(({ name }, i) =>
    pruned(
      shape.fields[i],
      paths.filter(([first]) => first === name).map((path) => path.slice(1)),
    ),
  );
  return { ...shape, fields, leaves: fields.flatMap(({ leaves }) => leaves) };
}

/** `column` with no leaves in the fields that the query does not use, which are then read as NULL. */
export function withUsedFields(column: FileColumn, position: number, { fields = [] }: ScanRequest): FileColumn {
  const paths = fields.filter((field) => field.column === position).map(({ path }) => path);
  return paths.length === 0 ? column : { ...column, shape: pruned(column.shape, paths) };
}
