/** Writes a schema as the TypeScript of a zod object, which `as` reads back as the same types. */
import { type DataType, type Field, type Schema, typeName } from '../core/types.ts';
import { bigintForm } from '../core/values/to-js.ts';

const INDENT = '  ';

const formatted = (type: DataType, pattern: RegExp): string => `z.stringFormat('${typeName(type)}', ${pattern})`;

/** In an object literal, a key `__proto__` sets the prototype unless it is computed. */
function keySource(name: string): string {
  if (name === '__proto__') return "['__proto__']";
  return /^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name);
}

function objectSource(fields: Schema, indent: string): string {
  const inner = indent + INDENT;
  const lines = fields.map((field) => `${inner}${keySource(field.name)}: ${valueSource(field, inner)},\n`);
  return `z.object({\n${lines.join('')}${indent}})`;
}

const valueSource = ({ type, nullable }: Omit<Field, 'name'>, indent: string): string =>
  typeSource(type, indent) + (nullable && type.kind !== 'void' ? '.nullable()' : '');

function typeSource(type: DataType, indent: string): string {
  switch (type.kind) {
    case 'void':
      return 'z.null()';
    case 'boolean':
      return 'z.boolean()';
    case 'tinyint':
    case 'smallint':
    case 'int':
      return 'z.int32()';
    case 'bigint':
      return bigintForm(type, {}) === 'number' ? 'z.int()' : 'z.bigint()';
    case 'float':
      return 'z.float32()';
    case 'double':
      return 'z.number()';
    case 'decimal':
      return formatted(type, /^-?\d+(\.\d+)?$/);
    case 'string':
      return 'z.string()';
    case 'binary':
      return 'z.instanceof(Uint8Array)';
    case 'date':
      return 'z.iso.date()';
    case 'timestamp':
      return 'z.date()';
    case 'timestamp_ntz':
      return formatted(type, /^[-+\d]+T[\d:.]+$/);
    case 'interval':
    case 'year_month':
    case 'day_time':
      return formatted(type, /^-?P/);
    case 'array':
      return `z.array(${valueSource({ type: type.element, nullable: true }, indent)})`;
    case 'map':
      return `z.map(${typeSource(type.key, indent)}, ${valueSource({ type: type.value, nullable: true }, indent)})`;
    case 'struct':
      return objectSource(type.fields, indent);
  }
}

export const zodSource = (name: string, schema: Schema): string =>
  `import { z } from 'zod';\n\nexport const ${name} = ${objectSource(schema, '')};\n`;
