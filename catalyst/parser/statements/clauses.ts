/** The clauses that several statements share. */
import { defineError } from '../../../core/errors.ts';
import { foldName, quoteName } from '../../../core/names.ts';
import type { PartitionSpec, Properties } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { expression } from '../expressions.ts';

const duplicateKey = defineError('DUPLICATE_KEY', (p: { key: string }) => `${quoteName(p.key)} is given twice.`);

function requireDistinct(keys: readonly string[]): void {
  const seen = new Set<string>();
  for (const key of keys) if (seen.size === seen.add(key).size) throw duplicateKey({ key });
}

export const comment = (cursor: Cursor): string | undefined => (cursor.accept('COMMENT') ? cursor.string() : undefined);

export const propertyKey = (cursor: Cursor): string =>
  cursor.atName() ? cursor.qualifiedName().join('.') : cursor.next().value;

function property(cursor: Cursor): [string, string] {
  const key = propertyKey(cursor);
  cursor.accept('=');
  const { kind } = cursor.peek();
  if (kind === 'number') return [key, cursor.next().value];
  return [key, cursor.acceptOneOf('TRUE', 'FALSE')?.toLowerCase() ?? cursor.string()];
}

/** `('key' = 'value', …)` */
export function properties(cursor: Cursor): Properties {
  const pairs = cursor.parenthesized(() => cursor.list(property));
  requireDistinct(pairs.map(([key]) => key));
  return new Map(pairs);
}

export function partitionSpec(cursor: Cursor): PartitionSpec {
  if (!cursor.accept('PARTITION')) return [];
  const spec = cursor.parenthesized(() =>
    cursor.list(() => ({ column: cursor.name(), value: cursor.accept('=') ? expression(cursor) : undefined })),
  );
  requireDistinct(spec.map(({ column }) => foldName(column)));
  return spec;
}
