import { defineError } from '../../../../core/errors.ts';
import { Text } from '../../../../core/types.ts';
import { defineScalar } from '../../definition.ts';
import { arg } from '../../signature.ts';
import { tryForm } from '../../try-form.ts';
import { compilePattern } from '../regex/pattern.ts';

const ofText = { args: [arg('text', Text)], returns: Text };

export const urlEncode = defineScalar({
  name: 'url_encode',
  signature: ofText,
  safe: true,
  impl: (text: string) => new URLSearchParams([['', text]]).toString().slice(1),
  doc: '`text` as a value of an HTML form: application/x-www-form-urlencoded.',
  examples: [{ args: ['blå & grå'], gives: 'bl%C3%A5+%26+gr%C3%A5' }],
});

const BROKEN_ESCAPE = /%(?![\da-f]{2})/i;

const cannotDecode = defineError(
  'CANNOT_DECODE_URL',
  (p: { text: string }) => `In '${p.text}', a % is not followed by two hexadecimal digits.`,
);

export const urlDecode = defineScalar({
  name: 'url_decode',
  signature: ofText,
  impl(text: string) {
    if (BROKEN_ESCAPE.test(text)) throw cannotDecode({ text });
    return text
      .replaceAll('+', ' ')
      .replace(/(?:%..)+/g, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  },
  doc: 'Undoes `url_encode`.',
  examples: [
    { args: ['bl%C3%A5+b'], gives: 'blå b' },
    { args: ['100%'], fails: 'CANNOT_DECODE_URL' },
  ],
});

export const tryUrlDecode = tryForm(urlDecode);

const invalidUrl = defineError(
  'INVALID_URL',
  (p: { url: string }) => `'${p.url}' is not a valid URL. Use \`try_parse_url\` to get NULL.`,
);

/** RFC 3986's parts, as they are written: `URL` would normalize them. */
const URI = /^(?:([^:/?#]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#([^#]*))?$/;
const FORBIDDEN = /[\p{Cc}\p{Z}"<>\\^`{|}]/u;
const SCHEME = /^[a-z][a-z\d+.-]*$/i;
const SERVER = /^(?:([^@]*)@)?(\[[\da-f:.]+\]|[a-z\d.-]+)(?::\d*)?$/i;
const MISPLACED_IN_HOST = /^[.-]|\.\.|\.-|-\.|-$/;

const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}$/;

const isHost = (name: string): boolean =>
  name.startsWith('[') || IPV4.test(name) || !(MISPLACED_IN_HOST.test(name) || /\.\d[^.]*\.?$/.test(name));

function partsOf(url: string): Readonly<Record<string, string | undefined>> {
  const match = FORBIDDEN.test(url) || BROKEN_ESCAPE.test(url) ? null : URI.exec(url);
  if (!match) throw invalidUrl({ url });
  const [, scheme, authority, path, query, fragment] = match;
  const isEmpty = !authority && !path && query === undefined;
  if (scheme !== undefined && (isEmpty || !SCHEME.test(scheme))) throw invalidUrl({ url });
  const isOpaque = scheme !== undefined && authority === undefined && !path.startsWith('/');
  if (isOpaque) return { PROTOCOL: scheme, REF: fragment };
  if (/[[\]]/.test(path)) throw invalidUrl({ url });
  const server = SERVER.exec(authority ?? '');
  const [, user, host] = server && isHost(server[2]) ? server : [];
  return {
    PROTOCOL: scheme,
    AUTHORITY: authority || undefined,
    USERINFO: user,
    HOST: host,
    PATH: path,
    QUERY: query,
    FILE: query === undefined ? path : `${path}?${query}`,
    REF: fragment,
  };
}

export const parseUrl = defineScalar({
  name: 'parse_url',
  signature: {
    args: [
      arg('url', Text),
      arg('part', Text, { specialize: true }),
      arg('key', Text, { optional: true, specialize: true }),
    ],
    returns: Text,
  },
  nullable: true,
  impl(url: string, part: string, key?: string) {
    if (key !== undefined && part !== 'QUERY') return null;
    const parts = partsOf(url);
    const text = Object.hasOwn(parts, part) ? parts[part] : undefined;
    if (text === undefined || key === undefined) return text ?? null;
    const pattern = compilePattern(`(&|^)${key}=([^&]*)`);
    const match = pattern.find(text, 0);
    return (match && pattern.group(match, 2)) ?? null;
  },
  doc: 'The PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, QUERY, FILE or REF of `url`, or the value of `key` in its QUERY.',
  examples: [
    { args: ['https://example.com:8080/a?page=2', 'HOST'], gives: 'example.com' },
    { args: ['https://example.com/a?q=x&page=2', 'QUERY', 'page'], gives: '2' },
    { args: ['not a url', 'HOST'], fails: 'INVALID_URL' },
  ],
});

export const tryParseUrl = tryForm(parseUrl);
