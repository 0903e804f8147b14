import { foldName } from '../../core/connector/index.ts';
import { otherColumns } from './errors.ts';

interface Header {
  readonly path: string;
  readonly names: readonly string[];
  /** Otherwise the names are made up. */
  readonly hasHeader: boolean;
}

/**
 * Where a file has each of a table's columns, or -1. They go by name. Declared names that the header lacks go by
 * position, provided that those it has are in their places.
 */
export function fieldsOf(
  { path, names, hasHeader }: Header,
  expected: readonly string[],
  isDeclared: boolean,
): number[] {
  const positions = new Map(names.map((name, field) => [foldName(name), field]));
  const byName = expected.map((name) => positions.get(foldName(name)) ?? -1);
  const isSameWidth = names.length === expected.length;
  if (names.length === 0 || (hasHeader && !isDeclared)) return byName;
  if (!byName.includes(-1) && (isSameWidth || isDeclared)) return byName;
  const areInPlace = !hasHeader || byName.every((field, i) => field === -1 || field === i);
  if (isSameWidth && areInPlace) return expected.map((_, field) => field);
  throw otherColumns({ path, found: names, expected });
}
