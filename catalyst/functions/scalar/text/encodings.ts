/** Between text and bytes. */

import { isUtf8 } from 'node:buffer';
import { defineError } from '../../../../core/errors.ts';
import { textKernels } from '../../../../core/kernels/generated/text.ts';
import { Binary, Bool, Long, Text } from '../../../../core/types.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import type { Whole } from '../../../codegen/whole.ts';
import { castTo } from '../../../expressions/coercion.ts';
import { type Expression, type Literal, literal, textLiteral } from '../../../expressions/expression.ts';
import { printExpression } from '../../../expressions/print.ts';
import { call, orNull } from '../../call.ts';
import { defineScalar, sql } from '../../definition.ts';
import { Any, arg, oneOf, type Signature } from '../../signature.ts';
import { allocateChecked } from './bytes.ts';
import { asBuffer, decodeAs, encodeAs } from './charsets.ts';

export const encode = defineScalar({
  name: 'encode',
  signature: { args: [arg('text', Text), arg('charset', Text, { specialize: true })], returns: Binary },
  impl: encodeAs,
  doc: 'The bytes of `text` in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.',
  examples: [
    { args: ['å', 'iso-8859-1'], gives: Uint8Array.of(229) },
    { args: ['å', 'US-ASCII'], fails: 'MALFORMED_CHARACTER_CODING' },
  ],
});

export const decodeBytes = defineScalar({
  name: 'decode_bytes',
  signature: { args: [arg('bytes', Binary), arg('charset', Text, { specialize: true })], returns: Text },
  impl: decodeAs,
});

function lookUp([value, ...cases]: readonly Expression[]): Expression {
  const branches = cases.map((each, i) => (i % 2 === 0 && i + 1 < cases.length ? call('<=>', value, each) : each));
  return call('when', ...branches, ...(cases.length % 2 === 0 ? [literal(null, Text)] : []));
}

export const decode = defineScalar({
  name: 'decode',
  signature: { args: [arg('value', Any), arg('charsetOrSearch', Any)], rest: arg('more', Any) },
  rewrite: (args) => (args.length === 2 ? call('decode_bytes', ...args) : lookUp(args)),
  doc: '`decode(bytes, charset)` undoes `encode`. `decode(value, search, result, …, otherwise)` gives the result after the first search that equals `value`, where NULL equals NULL.',
  examples: [
    { args: [Uint8Array.of(0, 229), 'UTF-16BE'], gives: 'å' },
    { args: [2, 1, 'one', 2, 'two', 'many'], gives: 'two' },
  ],
});

const MOST_HEX_DIGITS = 16;

export const hex = defineScalar({
  name: 'hex',
  signature: {
    args: [arg('value', oneOf(Long, Binary, Text))],
    coerce: ([value]) => [value.type.kind === 'string' ? castTo(value, Binary) : value],
    returns: Text,
  },
  emit(site, value: Whole | Bytes): Bytes {
    const { g, allocator } = site;
    if ('low' in value) {
      const end = allocator.allocate(g.i32(MOST_HEX_DIGITS)).add(MOST_HEX_DIGITS);
      const start = g.call(textKernels.import('writeHexInteger'), end, value.low);
      return { start, length: end.sub(start) };
    }
    const digits = allocateChecked(site, value.length.extendU().shl(1));
    g.run(textKernels.import('writeHexBytes'), digits.start, value.start, value.length);
    return digits;
  },
  doc: 'The hexadecimal digits of an integer, or of the bytes of a string.',
  examples: [
    { args: [255], gives: 'FF' },
    { args: ['å'], gives: 'C3A5' },
  ],
});

const fromHex = (digits: string): Uint8Array | null =>
  /^[\da-f]*$/i.test(digits) ? Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex') : null;

export const unhex = defineScalar({
  name: 'unhex',
  signature: { args: [arg('digits', Text)], returns: Binary },
  nullable: true,
  safe: true,
  impl: fromHex,
  doc: 'The bytes that hexadecimal `digits` spell, or NULL if they are not all digits.',
  examples: [
    { args: ['1ff'], gives: Uint8Array.of(1, 255) },
    { args: ['1g'], gives: null },
  ],
});

export const base64 = defineScalar({
  name: 'base64',
  signature: { args: [arg('bytes', Binary)], returns: Text },
  safe: true,
  impl(bytes: Uint8Array) {
    const text = asBuffer(bytes).toString('base64');
    return text.length > 76 ? text.replace(/.{76}(?=.)/g, '$&\r\n') : text;
  },
  doc: '`bytes` in Base64, in lines of 76 characters.',
  examples: [{ args: ['mill'], gives: 'bWlsbA==' }],
});

const notConvertible = defineError(
  'CONVERSION_INVALID_INPUT',
  (p: { text: string; format: string }) => `'${p.text}' is not valid ${p.format}. Use \`try_to_binary\` to get NULL.`,
);

/** Padding may be left out, but must be right if it is there. */
function fromBase64(text: string): Uint8Array | null {
  const [, digits, padding] = /^([A-Za-z\d+/]*)(={0,2})$/.exec(text) ?? [];
  if (digits === undefined || digits.length % 4 === 1) return null;
  return padding && text.length % 4 !== 0 ? null : Buffer.from(digits, 'base64');
}

function converted(bytes: Uint8Array | null, text: string, format: string): Uint8Array {
  if (!bytes) throw notConvertible({ text, format });
  return bytes;
}

export const unbase64 = defineScalar({
  name: 'unbase64',
  signature: { args: [arg('text', Text)], returns: Binary },
  impl: (text: string) => converted(fromBase64(text.replace(/[^A-Za-z\d+/]/g, '')), text, 'base64'),
  doc: 'The bytes that Base64 `text` spells. Characters outside its alphabet are passed over.',
  examples: [{ args: ['AQ I='], gives: Uint8Array.of(1, 2) }],
});

const BINARY_READERS = new Map<string, (text: string) => Uint8Array | null>([
  ['hex', fromHex],
  ['base64', (text) => (/=\s/.test(text) ? null : fromBase64(text.replace(/\s/g, '')))],
  ['utf-8', (text) => Buffer.from(text)],
  ['utf8', (text) => Buffer.from(text)],
]);

const unknownBinaryFormat = defineError(
  'DATATYPE_MISMATCH.INVALID_ARG_VALUE',
  (p: { format: string }) => `The format of \`to_binary\` must be 'hex', 'base64' or 'utf-8', not ${p.format}.`,
);

function isBinaryFormat(format: Expression): boolean {
  const { value } = format as Literal;
  return value === null || BINARY_READERS.has(String(value).toLowerCase());
}

const binaryConversion: Signature = {
  args: [arg('text', Text), arg('format', Text, { constant: true, default: textLiteral('hex') })],
  coerce([text, format]) {
    if (!isBinaryFormat(format)) throw unknownBinaryFormat({ format: printExpression(format) });
    return [text, format];
  },
  returns: Binary,
};

export const toBinary = defineScalar({
  name: 'to_binary',
  signature: binaryConversion,
  impl: (text: string, format: string) =>
    converted(BINARY_READERS.get(format.toLowerCase())?.(text) ?? null, text, format),
  doc: "The bytes that `text` spells in `format`: 'hex', 'base64' or 'utf-8'.",
  examples: [
    { args: ['AQI', 'base64'], gives: Uint8Array.of(1, 2) },
    { args: ['xy'], fails: 'CONVERSION_INVALID_INPUT' },
  ],
});

export const tryToBinary = defineScalar({
  name: 'try_to_binary',
  signature: binaryConversion,
  rewrite: (args) => (isBinaryFormat(args[1]) ? orNull(call('to_binary', ...args)) : literal(null, Binary)),
  doc: '`to_binary`, or NULL where that would fail.',
  examples: [{ args: ['xy'], gives: null }],
});

/** Takes text as its bytes, which a host function would otherwise get already mended. */
const overBytes: Signature = { args: [arg('text', oneOf(Binary, Text))], coerce: ([text]) => [castTo(text, Binary)] };
const BROKEN = sql("X'61FF'");

export const isValidUtf8 = defineScalar({
  name: 'is_valid_utf8',
  signature: { ...overBytes, returns: Bool },
  safe: true,
  impl: (bytes: Uint8Array) => isUtf8(bytes),
  doc: 'Whether the bytes of `text` are valid UTF-8.',
  examples: [{ args: [BROKEN], gives: false }],
});

export const makeValidUtf8 = defineScalar({
  name: 'make_valid_utf8',
  signature: { ...overBytes, returns: Text },
  safe: true,
  impl: (bytes: Uint8Array) => asBuffer(bytes).toString(),
  doc: '`text`, with U+FFFD in place of bytes that are not valid UTF-8.',
  examples: [{ args: [BROKEN], gives: 'a\ufffd' }],
});

const invalidUtf8 = defineError('INVALID_UTF8_STRING', (p: { hex: string }) => `X'${p.hex}' is not valid UTF-8.`);

export const validateUtf8 = defineScalar({
  name: 'validate_utf8',
  signature: { ...overBytes, returns: Text },
  impl(bytes: Uint8Array) {
    if (!isUtf8(bytes)) throw invalidUtf8({ hex: asBuffer(bytes).toString('hex') });
    return asBuffer(bytes).toString();
  },
  doc: '`text`, which fails unless it is valid UTF-8.',
  examples: [{ args: [BROKEN], fails: 'INVALID_UTF8_STRING' }],
});

export const tryValidateUtf8 = defineScalar({
  name: 'try_validate_utf8',
  signature: overBytes,
  rewrite: ([text]) => orNull(call('validate_utf8', text)),
  doc: '`text` if it is valid UTF-8, and otherwise NULL.',
  examples: [{ args: [BROKEN], gives: null }],
});
