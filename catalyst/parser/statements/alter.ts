import { unsupported } from '../../../core/errors.ts';
import type { Alter, Alteration } from '../../syntax/statements.ts';
import type { Cursor } from '../cursor.ts';
import { comment, partitionSpec, properties, propertyKey } from './clauses.ts';
import { columnDefinition, defaultValue, viewQuery } from './definitions.ts';

function changeColumn(cursor: Cursor): Alteration {
  cursor.accept('COLUMN');
  const head = { action: 'changeColumn', column: cursor.name() } as const;
  if (cursor.accept('SET', 'DEFAULT')) return { ...head, change: { default: defaultValue(cursor) } };
  if (cursor.accept('DROP', 'DEFAULT')) return { ...head, change: { default: undefined } };
  if (cursor.at('COMMENT')) return { ...head, change: { comment: comment(cursor) } };
  throw unsupported({ feature: 'Changing anything of a column but its DEFAULT or COMMENT' });
}

function alteration(cursor: Cursor, what: Alter['what']): Alteration {
  if (cursor.accept('RENAME', 'TO')) return { action: 'rename', to: cursor.qualifiedName() };
  if (cursor.accept('SET', 'TBLPROPERTIES')) return { action: 'setProperties', properties: properties(cursor) };
  if (cursor.accept('UNSET', 'TBLPROPERTIES')) {
    cursor.accept('IF', 'EXISTS');
    return { action: 'unsetProperties', keys: cursor.parenthesized(() => cursor.list(propertyKey)) };
  }
  if (what === 'view') {
    cursor.accept('AS');
    return { action: 'redefine', ...viewQuery(cursor) };
  }
  if (cursor.accept('ADD', 'COLUMN') || cursor.accept('ADD', 'COLUMNS')) {
    const list = () => cursor.list(columnDefinition);
    return { action: 'addColumns', columns: cursor.at('(') ? cursor.parenthesized(list) : list() };
  }
  if (cursor.acceptOneOf('ALTER', 'CHANGE')) return changeColumn(cursor);
  const verb = cursor.expectOneOf('DROP', 'ADD', 'RENAME', 'SET', 'REPLACE', 'PARTITION', 'CLUSTER', 'RECOVER');
  const ifExists = cursor.accept('IF', 'EXISTS');
  if (verb === 'DROP' && cursor.at('PARTITION'))
    return { action: 'dropPartition', ifExists, partition: partitionSpec(cursor) };
  throw unsupported({ feature: `ALTER TABLE … ${verb} ${cursor.peek().key}` });
}

export function alter(cursor: Cursor): Alter {
  if (['DATABASE', 'SCHEMA', 'NAMESPACE'].includes(cursor.peek().key)) throw unsupported({ feature: 'ALTER DATABASE' });
  const what = cursor.expectOneOf('TABLE', 'VIEW') === 'TABLE' ? 'table' : 'view';
  return { kind: 'alter', what, name: cursor.qualifiedName(), ...alteration(cursor, what) };
}
