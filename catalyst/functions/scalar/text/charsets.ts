/** The character sets that Spark allows. */
import { isAscii, isUtf8 } from 'node:buffer';
import { range } from '../../../../core/collections.ts';
import { defineError } from '../../../../core/errors.ts';

export const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** Each direction gives `undefined` for what the character set cannot hold. */
interface Charset {
  encode(text: string): Buffer | undefined;
  /** It may change `bytes`. */
  decode(bytes: Buffer): string | undefined;
}

const BYTE_ORDER_MARK = '\ufeff';
const LONE_SURROGATE = /\p{Surrogate}/u;

function decodeUtf16(bytes: Buffer, isBigEndian: boolean): string | undefined {
  if (bytes.length % 2 !== 0) return undefined;
  const text = (isBigEndian ? bytes.swap16() : bytes).toString('utf16le');
  return LONE_SURROGATE.test(text) ? undefined : text;
}

function decodeUtf32(bytes: Buffer): string | undefined {
  if (bytes.length % 4 !== 0) return undefined;
  if (bytes.length > 0 && bytes.readUInt32LE() === 0xfeff) bytes.swap32();
  const codes = range(bytes.length / 4).map((i) => bytes.readUInt32BE(4 * i));
  if (codes.some((code) => code > 0x10ffff)) return undefined;
  return withoutMark(codes.map((code) => String.fromCodePoint(code)).join(''));
}

const withoutMark = (text: string | undefined): string | undefined =>
  text?.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;

const toUtf16be = (text: string): Buffer => Buffer.from(text, 'utf16le').swap16();

const CHARSETS: Readonly<Record<string, Charset>> = {
  'US-ASCII': {
    encode: (text) => (/\P{ASCII}/u.test(text) ? undefined : Buffer.from(text)),
    decode: (bytes) => (isAscii(bytes) ? bytes.toString() : undefined),
  },
  'ISO-8859-1': {
    encode: (text) => (/[\u0100-\uffff]/.test(text) ? undefined : Buffer.from(text, 'latin1')),
    decode: (bytes) => bytes.toString('latin1'),
  },
  'UTF-8': { encode: (text) => Buffer.from(text), decode: (bytes) => (isUtf8(bytes) ? bytes.toString() : undefined) },
  'UTF-16BE': { encode: toUtf16be, decode: (bytes) => decodeUtf16(bytes, true) },
  'UTF-16LE': { encode: (text) => Buffer.from(text, 'utf16le'), decode: (bytes) => decodeUtf16(bytes, false) },
  'UTF-16': {
    encode: (text) => toUtf16be(text && BYTE_ORDER_MARK + text),
    decode: (bytes) => withoutMark(decodeUtf16(bytes, !(bytes[0] === 0xff && bytes[1] === 0xfe))),
  },
  'UTF-32': {
    encode: (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0) ?? 0).buffer).swap32(),
    decode: decodeUtf32,
  },
};

const unknownCharset = defineError(
  'INVALID_PARAMETER_VALUE.CHARSET',
  (p: { name: string }) => `The character set must be one of ${Object.keys(CHARSETS).join(', ')}, not '${p.name}'.`,
);

const malformed = defineError(
  'MALFORMED_CHARACTER_CODING',
  (p: { name: string }) => `The value holds something that is not ${p.name}.`,
);

function convert<T>(name: string, use: (charset: Charset) => T | undefined): T {
  const charset = CHARSETS[name.toUpperCase()];
  if (!charset) throw unknownCharset({ name });
  const result = use(charset);
  if (result === undefined) throw malformed({ name });
  return result;
}

export const encodeAs = (text: string, name: string): Uint8Array => convert(name, (charset) => charset.encode(text));

export const decodeAs = (bytes: Uint8Array, name: string): string =>
  convert(name, (charset) => charset.decode(Buffer.from(bytes)));
