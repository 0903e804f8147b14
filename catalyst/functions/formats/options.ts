/** What the JSON and CSV functions share: their options, their schemas, and what they do with a malformed record. */
import { defineError, QuernError, unsupported } from '../../../core/errors.ts';
import { foldName } from '../../../core/names.ts';
import { type DataType, mapOf, sameType, sqlTypeName, structOf, Text } from '../../../core/types.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import type { MapEntries, Value } from '../../../core/values/value.ts';
import type { CallShape } from '../../codegen/call-site.ts';
import { type Expression, type Literal, literal } from '../../expressions/expression.ts';
import { parseDataType, parseSchema } from '../../parser/parse.ts';
import { Any, arg, family } from '../signature.ts';

const notAMap = defineError('INVALID_OPTIONS.NON_MAP_FUNCTION', () => 'Options must be given as a `map(…)`.');

const notText = defineError(
  'INVALID_OPTIONS.NON_STRING_TYPE',
  (p: { type: string }) => `The names and values of options must be STRING, but they are a ${p.type}.`,
);

const invalidOption = defineError(
  'INVALID_OPTION_VALUE',
  (p: { name: string; value: string; expected: string }) =>
    `The option \`${p.name}\` must be ${p.expected}, not '${p.value}'.`,
);

const unsupportedMode = defineError(
  'PARSE_MODE_UNSUPPORTED',
  () => 'A function gives a value for every row, so its `mode` is PERMISSIVE or FAILFAST, never DROPMALFORMED.',
);

const malformedRecord = defineError(
  'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
  (p: { text: string }) =>
    `'${p.text}' does not fit its schema. Set \`mode\` to PERMISSIVE to get NULL for what does not.`,
);

const schemaNotText = defineError(
  'INVALID_SCHEMA.NON_STRING_LITERAL',
  () => 'A schema must be given as constant text.',
);

const nullSample = defineError('DATATYPE_MISMATCH.UNEXPECTED_NULL', () => 'No schema can be inferred from NULL.');

const TEXT_MAP = mapOf(Text, Text);

export const OPTIONS = arg('options', Any, { constant: true, default: literal([], TEXT_MAP) });
export const SCHEMA = arg('schema', Any, { constant: true });
export const SAMPLE = arg(
  'sample',
  family('STRING', ({ kind }) => kind === 'string', Text),
  { constant: true },
);

/** For `coerce`, where the last argument is `OPTIONS`. */
export function checkOptions(args: readonly Expression[]): readonly Expression[] {
  const { type, value } = args[args.length - 1] as Literal;
  if (type.kind !== 'map' || value === null) throw notAMap({});
  if ((value as MapEntries).length > 0 && !sameType(type, TEXT_MAP)) throw notText({ type: sqlTypeName(type) });
  const options = new Options(value, TimeZone.of('UTC'));
  if (options.mode === 'DROPMALFORMED') throw unsupportedMode({});
  if (!/^en\b/i.test(options.text('locale') ?? 'en')) throw unsupported({ feature: 'A `locale` other than English' });
  return args;
}

/** For `coerce`, where the arguments are `SAMPLE` and `OPTIONS`. */
export function checkSample(args: readonly Expression[]): readonly Expression[] {
  if (args[0].nullable) throw nullSample({});
  return checkOptions(args);
}

/** The type that a `SCHEMA` spells, as a type or as a list of columns. Any part of it may be NULL. */
export function typeSpelledBy(schema: Expression): DataType {
  const text = (schema as Literal).value;
  if (typeof text !== 'string') throw schemaNotText({});
  const relaxed = text.replace(/(`[^`]*`|'[^']*')|\s+NOT\s+NULL\b/gi, '$1');
  try {
    return parseDataType(relaxed);
  } catch (error) {
    if (error instanceof QuernError) return structOf(parseSchema(relaxed));
    throw error;
  }
}

/** Names are case-blind, and unknown ones are ignored, as in Spark. */
export class Options {
  readonly zone: TimeZone;
  private readonly values: ReadonlyMap<string, string>;

  constructor(entries: Value, zone: TimeZone) {
    const given = (entries as [string, string | null][]).flatMap(([name, value]) =>
      value === null ? [] : [[foldName(name), value] as const],
    );
    this.values = new Map(given);
    this.zone = TimeZone.of(this.text('timeZone') ?? zone.name);
  }

  static of({ constants, zone }: CallShape): Options {
    return new Options(constants.at(-1) ?? [], zone);
  }

  get mode(): string | undefined {
    return this.text('mode')?.toUpperCase();
  }

  text(name: string): string | undefined {
    return this.values.get(foldName(name));
  }

  flag(name: string, otherwise = false): boolean {
    const value = this.text(name) ?? String(otherwise);
    if (!/^(true|false)$/i.test(value)) throw invalidOption({ name, value, expected: 'true or false' });
    return value.toLowerCase() === 'true';
  }

  /** The result for the malformed record `text`, given the part of it that could be read. */
  salvage(type: DataType, text: string, partial: Value): Value {
    if (this.mode === 'FAILFAST') throw malformedRecord({ text });
    if (type.kind !== 'struct') return partial;
    const keeper = this.corruptColumn;
    return type.fields.map(({ name, type: { kind } }, i) =>
      name === keeper && kind === 'string' ? text : ((partial as Value[] | null)?.[i] ?? null),
    );
  }

  /** The field that gets the text of a malformed record. */
  get corruptColumn(): string {
    return this.text('columnNameOfCorruptRecord') ?? '_corrupt_record';
  }
}
