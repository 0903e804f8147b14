/** Host functions that look at text character by character. */

import { remembering } from '../../../../core/collections.ts';
import { defineError } from '../../../../core/errors.ts';
import { textKernels } from '../../../../core/kernels/generated/text.ts';
import { arrayOf, Bool, Int, Text } from '../../../../core/types.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { literal, textLiteral } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar } from '../../definition.ts';
import { arg, family, type Parameter } from '../../signature.ts';
import { escapeCode } from '../regex/characters.ts';

const ofText = { args: [arg('text', Text)], returns: Text };

/** The letters whose title case is not their upper case with all but its first letter lowered. */
const DIGRAPHS: Readonly<Record<string, string>> = { ǆ: 'ǅ', ǉ: 'ǈ', ǌ: 'ǋ', ǳ: 'ǲ' };

export const initcap = defineScalar({
  name: 'initcap',
  signature: ofText,
  safe: true,
  impl: (text: string) =>
    text.toLowerCase().replace(/(?<=^| )[^ ]/gu, (first) => {
      const [initial, ...others] = first.toUpperCase();
      return DIGRAPHS[first] ?? initial + others.join('').toLowerCase();
    }),
  doc: '`text` with a capital at its start and after each space, and in lower case elsewhere.',
  examples: [{ args: ['øST-aSIA og vest'], gives: 'Øst-asia Og Vest' }],
});

function translator(from: string, to: string): (text: string) => string {
  const targets = [...to];
  // Reversed, so that the first mention of a character wins.
  const translation = new Map([...from].map((character, i) => [character, targets[i] ?? ''] as const).reverse());
  const mentioned = new RegExp(`[${codePointsOf(from).map(escapeCode).join('')}]`, 'gu');
  return (text) => text.replace(mentioned, (character) => translation.get(character) as string);
}

const translators = remembering((from) => remembering((to) => translator(from, to)));

export const translate = defineScalar({
  name: 'translate',
  signature: {
    args: [arg('text', Text), arg('from', Text, { specialize: true }), arg('to', Text, { specialize: true })],
    returns: Text,
  },
  safe: true,
  impl: (text: string, from: string, to: string) => translators(from)(to)(text),
  doc: 'Replaces each character of `from` by the one in the same place in `to`, or removes it if `to` is too short.',
  examples: [{ args: ['1.000,5', ',.', '.'], gives: '1000.5' }],
});

export const quote = defineScalar({
  name: 'quote',
  signature: ofText,
  rewrite([text]) {
    const mark = textLiteral("'");
    return call('concat', mark, call('replace', text, mark, textLiteral("\\'")), mark);
  },
  doc: '`text` in single quotes, with a backslash before each that it holds.',
  examples: [{ args: ["it's"], gives: "'it\\'s'" }],
});

export const findInSet = defineScalar({
  name: 'find_in_set',
  signature: { args: [arg('item', Text), arg('list', Text)], returns: Int },
  safe: true,
  impl: (item: string, list: string) => list.split(',').indexOf(item) + 1,
  doc: 'The position, from 1, of `item` in a list with commas between its items, or 0.',
  examples: [{ args: ['b', 'ab,b,c'], gives: 2 }],
});

/** For A to Z. Vowels (0) part equal codes, and H and W (7) do not. */
const SOUND_CODES = '01230127022455012623017202';
const soundOf = (character: string): string | undefined =>
  /[a-z]/i.test(character) ? SOUND_CODES[Number.parseInt(character, 36) - 10] : undefined;

export const soundex = defineScalar({
  name: 'soundex',
  signature: ofText,
  safe: true,
  impl(text: string) {
    let last = soundOf(text.charAt(0));
    if (!last) return text;
    let code = text[0].toUpperCase();
    for (let i = 1; i < text.length && code.length < 4; i++) {
      const sound = soundOf(text[i]) ?? '0';
      if (sound === '7') continue;
      if (sound !== '0' && sound !== last) code += sound;
      last = sound;
    }
    return code.padEnd(4, '0');
  },
  doc: 'The Soundex code of an English name. Text that does not start with a letter stays as it is.',
  examples: [{ args: ['Ashcraft'], gives: 'A261' }],
});

function codePointsOf(text: string): number[] {
  const codes: number[] = [];
  for (const character of text) codes.push(character.codePointAt(0) as number);
  return codes;
}

/** The work grows with the product of the lengths, and cannot be interrupted. */
const MOST_PAIRS = 2 ** 28;

const tooLongToCompare = defineError(
  'EXCEED_LIMIT_LENGTH',
  (p: { left: number; right: number }) =>
    `\`levenshtein\` cannot compare texts of ${p.left} and ${p.right} characters: the product of their lengths may be up to ${MOST_PAIRS}.`,
);

function editDistance(from: readonly number[], to: readonly number[]): number {
  if (from.length * to.length > MOST_PAIRS) throw tooLongToCompare({ left: from.length, right: to.length });
  const row = to.map((_, j) => j + 1);
  let distance = to.length;
  for (let i = 0; i < from.length; i++) {
    let diagonal = i;
    distance = i + 1;
    for (let j = 0; j < to.length; j++) {
      distance = Math.min(distance + 1, row[j] + 1, from[i] === to[j] ? diagonal : diagonal + 1);
      diagonal = row[j];
      row[j] = distance;
    }
  }
  return distance;
}

function distanceUpTo(left: string, right: string, threshold = Infinity): number {
  const [from, to] = [codePointsOf(left), codePointsOf(right)];
  const distance = Math.abs(from.length - to.length) > threshold ? Infinity : editDistance(from, to);
  return distance > threshold ? -1 : distance;
}

/** The kernel has a bit for each character of the shorter text. */
const LONGEST_IN_A_WORD = 64;

export const levenshtein = defineScalar({
  name: 'levenshtein',
  signature: { args: [arg('left', Text), arg('right', Text), arg('threshold', Int, { optional: true })], returns: Int },
  costly: true,
  emit: (site, left: Bytes, right: Bytes, threshold?: Whole) =>
    site.usually((unusual) => {
      const { g } = site;
      const isSwapped = left.length.gt(right.length);
      const pick = (a: Bytes, b: Bytes): Bytes => ({
        start: isSwapped.choose(b.start, a.start),
        length: isSwapped.choose(b.length, a.length),
      });
      const [short, long] = [pick(left, right), pick(right, left)];
      unusual.jumpIf(short.length.sub(1).geU(LONGEST_IN_A_WORD));
      for (const { start, length } of [short, long])
        unusual.jumpIf(g.call(textKernels.import('isAscii'), start, length).not());
      const distance = g.call(
        textKernels.import('shortEditDistance'),
        short.start,
        short.length,
        long.start,
        long.length,
      );
      return Whole.ofInt(threshold ? distance.gt(threshold.int).choose(g.i32(-1), distance) : distance);
    }, distanceUpTo),
  doc: 'The fewest characters to insert, delete or change to turn `left` into `right`, or -1 if that is over `threshold`.',
  examples: [
    { args: ['quern', 'queen'], gives: 1 },
    { args: ['quern', 'mill', 2], gives: -1 },
  ],
});

export const luhnCheck = defineScalar({
  name: 'luhn_check',
  signature: { args: [arg('digits', Text)], returns: Bool },
  safe: true,
  impl(digits: string) {
    if (!/^\d+$/.test(digits)) return false;
    const weighted = [...digits].reverse().map((digit, i) => Number(digit) * (1 + (i % 2)));
    return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
  },
  doc: 'Whether `digits` end in the right Luhn check digit, as card numbers do.',
  examples: [
    { args: ['4242424242424242'], gives: true },
    { args: ['4242424242424241'], gives: false },
  ],
});

const notOneCharacter = defineError(
  'DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE',
  (p: { given: string }) => `A replacement in \`mask\` must be one character or NULL, not '${p.given}'.`,
);

const OnlyText = family('STRING', ({ kind }) => kind === 'string', Text);
const maskWith = (name: string, usual: string | null): Parameter =>
  arg(name, OnlyText, { constant: true, default: literal(usual, Text) });

type Mask = string | null;

export const mask = defineScalar({
  name: 'mask',
  signature: {
    args: [
      arg('str', OnlyText),
      maskWith('upperChar', 'X'),
      maskWith('lowerChar', 'x'),
      maskWith('digitChar', 'n'),
      maskWith('otherChar', null),
    ],
    coerce(args) {
      for (const each of args.slice(1)) {
        const given = each.kind === 'literal' ? (each.value as Mask) : null;
        if (given !== null && given.length !== 1) throw notOneCharacter({ given });
      }
      return args;
    },
    returns: Text,
  },
  nulls: 'handle',
  nullable: ([text]) => text.nullable,
  safe: true,
  impl: (text: Mask, upper: Mask, lower: Mask, digit: Mask, other: Mask) =>
    text?.replace(
      /(\p{Lu})|(\p{Ll})|(\p{Nd})|./gsu,
      (character, isUpper, isLower, isDigit) =>
        (isUpper ? upper : isLower ? lower : isDigit ? digit : other) ?? character,
    ) ?? null,
  doc: 'Hides capitals, small letters, digits and other characters, each behind its own character. NULL leaves a kind as it is.',
  examples: [
    { args: ['Ab-12'], gives: 'Xx-nn' },
    { args: ['Ab-12', null, '*', '#', '_'], gives: 'A*_##' },
  ],
});

const segmenters = remembering((locale) =>
  (['sentence', 'word'] as const).map((granularity) => new Intl.Segmenter(locale, { granularity })),
);

export const sentences = defineScalar({
  name: 'sentences',
  signature: {
    args: [arg('text', Text), arg('language', Text, { optional: true }), arg('country', Text, { optional: true })],
    returns: arrayOf(arrayOf(Text)),
  },
  nulls: 'handle',
  nullable: ([text]) => text.nullable,
  safe: true,
  impl(text: string | null, language?: string | null) {
    if (text === null) return null;
    const [bySentence, byWord] = segmenters(language?.match(/^[a-z]{2,3}$/i)?.[0] ?? 'en');
    return Array.from(bySentence.segment(text), (sentence) =>
      [...byWord.segment(sentence.segment)].filter((word) => word.isWordLike).map((word) => word.segment),
    );
  },
  doc: "The words of each sentence of `text`, by Unicode's rules for `language`.",
  examples: [
    {
      args: ['It works. Ship it!'],
      gives: [
        ['It', 'works'],
        ['Ship', 'it'],
      ],
    },
  ],
});
