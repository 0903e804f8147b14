/** Part of the build: writes generated.ts, which exports a typed DataFrame function for each function record. */
import { writeFileSync } from 'node:fs';
import type { SqlFunction } from '../../catalyst/functions/definition.ts';
import { builtInFunctions } from '../../catalyst/functions/registry.ts';
import type { Parameter } from '../../catalyst/functions/signature.ts';
import {
  Binary,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  dayTime,
  decimal,
  Int,
  isDatetime,
  isIntegral,
  isNested,
  isNumeric,
  Text,
  Timestamp,
  yearMonth,
} from '../../core/types.ts';
import * as syntax from './syntax.ts';

const HEADER = `// Generated from the records in catalyst/functions by generate.ts.
import type { Column } from '../frames/column.ts';
import type { AnyNull, AnyNullArgument, ColumnOf, Operand, OperandOf } from '../types/operands.ts';
import type { Datetime, Integral, NestedType, Numeric } from '../types/sql-types.ts';
import { bindFunction } from './bind.ts';
import type { SignatureOf } from './signatures.ts';
`;

/** A family of types is a test, so it is asked about one type of each group. */
const SAMPLES = [Bool, Int, Double, decimal(10, 2), Text, Binary, CalendarDate, Timestamp, yearMonth(), dayTime()];

const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function typeText(type: DataType): string {
  if (type.kind === 'array') return `{ array: ${typeText(type.element)} | null }`;
  if (type.kind === 'map') return `{ map: [${typeText(type.key)}, ${typeText(type.value)} | null] }`;
  return type.kind === 'struct' ? "'untyped'" : `'${type.kind}'`;
}

/** The types that convert to `type` without changing their meaning. */
function groupOf(type: DataType): string {
  if (isNumeric(type)) return isIntegral(type) ? "Integral | 'double'" : 'Numeric';
  return isDatetime(type) ? 'Datetime' : isNested(type) ? 'NestedType' : typeText(type);
}

function operandText({ accepts }: Parameter): string {
  if (!('convert' in accepts)) return `OperandOf<${groupOf(accepts)}> | string`;
  const taken = SAMPLES.filter((type) => accepts.convert(type)?.kind === type.kind);
  if (taken.length === SAMPLES.length) return 'Operand';
  const nested = taken.length > 0 && taken.every(isNumeric) ? '' : ' | ColumnOf<NestedType>';
  return `OperandOf<${[...new Set(taken.map(groupOf))].join(' | ') || 'never'}>${nested} | string`;
}

/** First arguments that say how to treat the others, as in `dateTrunc('day', …)` and `concatWs('-', …)`. */
const SETTINGS = new Set(['unit', 'field', 'separator', 'format', 'part']);

/** Where a string is a value: a constant, a setting, or text after the first argument, such as a pattern. */
const textPositions = ({ signature }: SqlFunction): number[] =>
  signature.args.flatMap(({ name, accepts, constant }, i) =>
    constant || name === 'fallback' || (accepts === Text && (i > 0 || SETTINGS.has(name))) ? i : [],
  );

function nullableText(definition: SqlFunction, operands: readonly string[]): string {
  if (definition.kind === 'aggregate') return String(definition.empty === undefined);
  if (definition.kind === 'window') return String(definition.picksValue === true);
  if (typeof definition.nullable === 'boolean') return String(definition.nullable);
  if (definition.nullable || definition.rewrite) return 'true';
  const texts = textPositions(definition);
  const tests = operands.map((operand, i) => `${texts.includes(i) ? 'AnyNull' : 'AnyNullArgument'}<${operand}>`);
  return operands.length === 0 ? 'false' : `true extends ${tests.join(' | ')} ? true : false`;
}

function signatureText(definition: SqlFunction): string {
  const { args, rest, returns } = definition.signature;
  const nameOf = ({ name }: Parameter, i: number): string => `${name.replace(/\W/g, '')}${i + 1}`;
  const isOptional = (parameter: Parameter): boolean => Boolean(parameter.optional || parameter.default);
  const generics = args.map((parameter, i) => `A${i} extends ${operandText(parameter)} = never`);
  const parameters = args.map(
    (parameter, i) => `${nameOf(parameter, i)}${args.slice(i).every(isOptional) ? '?' : ''}: A${i}`,
  );
  const operands = args.map((_, i) => `A${i}`);
  if (rest) {
    generics.push(`Rest extends (${operandText(rest)})[] = []`);
    parameters.push(`...${nameOf(rest, args.length)}: Rest`);
    operands.push('Rest[number]');
  }
  const type = typeof returns === 'object' ? typeText(returns) : "'untyped'";
  const result = `Column<${type}, ${nullableText(definition, operands)}>`;
  return `${generics.length > 0 ? `<${generics.join(', ')}>` : ''}(${parameters.join(', ')}) => ${result}`;
}

/** The constant has a prefix, since a function may be named for a reserved word such as `if`. */
function exportText(definition: SqlFunction, names: readonly string[]): string {
  const local = `sql_${names[0]}`;
  const binding = `bindFunction(${JSON.stringify(definition.name)}, ${JSON.stringify(textPositions(definition))})`;
  return `/** ${definition.doc?.replaceAll('*/', '*\\/')} */
const ${local}: SignatureOf<${JSON.stringify(definition.name)}, ${signatureText(definition)}> = ${binding};
export { ${names.map((name) => `${local} as ${name}`).join(', ')} };
`;
}

const taken = new Set(Object.keys(syntax));
const exported = builtInFunctions().flatMap((definition) => {
  if (!definition.doc) return [];
  const names = [definition.name, ...(definition.aliases ?? [])]
    .filter((name) => /^[a-z]\w*$/.test(name))
    .map(camelCase)
    .filter((name) => taken.size < taken.add(name).size);
  return names.length === 0 ? [] : exportText(definition, names);
});

writeFileSync(process.argv[2], [HEADER, ...exported].join('\n'));
