/** Reads Java's regular expressions. */
import { defineError, limitExceeded, unsupported } from '../../../../core/errors.ts';
import {
  ANY_CHARACTER,
  type CharacterSet,
  complement,
  inBothCases,
  intersection,
  property,
  shorthand,
  single,
  sourceOf,
  union,
} from './characters.ts';

/** `source` is JavaScript's spelling, for the `u` flag. */
export type RegexNode =
  | { readonly kind: 'character'; readonly source: string; readonly literal?: string | undefined }
  | { readonly kind: 'assertion'; readonly source: string }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly RegexNode[] }
  | { readonly kind: 'capture' | 'atomic'; readonly body: RegexNode }
  | { readonly kind: 'look'; readonly opening: string; readonly body: RegexNode }
  | {
      readonly kind: 'repeat';
      readonly body: RegexNode;
      readonly min: number;
      readonly max: number;
      readonly isLazy: boolean;
    }
  | { readonly kind: 'reference'; readonly group: number };

export interface ParsedRegex {
  readonly root: RegexNode;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

export const invalidPattern = defineError(
  'INVALID_PARAMETER_VALUE.PATTERN',
  (p: { pattern: string; reason: string }) => `The regular expression '${p.pattern}' is not valid: ${p.reason}.`,
);

const LINE_ENDS = '\\n\\r\\u0085\\u2028\\u2029';
/** Java's `$` also matches before a line break that ends the text. */
export const END_OF_LAST_LINE = `(?=(?:\\r\\n|[${LINE_ENDS}])?$)`;

const ASSERTIONS: Readonly<Record<string, string>> = { b: '\\b', B: '\\B', A: '^', z: '$', Z: END_OF_LAST_LINE };
const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const QUANTIFIERS: Readonly<Record<string, [number, number]>> = { '*': [0, Infinity], '+': [1, Infinity], '?': [0, 1] };
const MAX_DEPTH = 200;

const escapeText = (text: string): string =>
  text.replace(/./gsu, (each) => `\\x{${each.codePointAt(0)?.toString(16)}}`);

class RegexParser {
  private readonly text: string;
  private at = 0;
  private depth = 0;
  /** The letters of the inline flags that are on. */
  private flags = '';
  private groupCount = 0;
  private readonly groupNames = new Map<string, number>();

  constructor(private readonly pattern: string) {
    this.text = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (all, quoted?: string) =>
      quoted === undefined ? all : escapeText(quoted),
    );
  }

  parse(): ParsedRegex {
    const root = this.choice();
    if (this.at < this.text.length) this.fail('a ) has no (');
    return { root, groupCount: this.groupCount, groupNames: this.groupNames };
  }

  private fail(reason: string): never {
    throw invalidPattern({ pattern: this.pattern, reason });
  }

  private refuse(feature: string): never {
    throw unsupported({ feature: `${feature} in a regular expression` });
  }

  /** `token` must be sticky. */
  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.text);
    if (match) this.at = token.lastIndex;
    return match;
  }

  private skipComments(): void {
    if (this.flags.includes('x')) this.take(/(?:\s|#.*)*/y);
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > MAX_DEPTH) throw limitExceeded({ what: "A regular expression's nesting", limit: MAX_DEPTH });
    const result = parse();
    this.depth--;
    return result;
  }

  private choice(): RegexNode {
    const items = [this.sequence()];
    while (this.take(/\|/y)) items.push(this.sequence());
    return items.length === 1 ? items[0] : { kind: 'choice', items };
  }

  private sequence(): RegexNode {
    const items: RegexNode[] = [];
    for (this.skipComments(); !this.take(/(?=[|)]|$)/y); this.skipComments()) {
      const flags = this.take(/\(\?([a-zA-Z]*)(?:-([a-zA-Z]*))?\)/y);
      if (flags) this.setFlags(flags);
      else items.push(this.quantified(this.atom()));
    }
    return items.length === 1 ? items[0] : { kind: 'sequence', items };
  }

  private setFlags([, on, off = '']: RegExpExecArray): void {
    if (/[^idmsuxU]/.test(on + off)) this.fail('it has an unknown flag');
    if (on.includes('U')) this.refuse('The flag U');
    this.flags = [...new Set(this.flags + on)].filter((flag) => !off.includes(flag)).join('');
  }

  private quantified(body: RegexNode): RegexNode {
    this.skipComments();
    const match = this.take(/(?:([*+?])|\{(\d{1,9})(,(\d{0,9}))?\})([?+]?)/y);
    if (!match) return body;
    const [, symbol, least, comma, most, manner] = match;
    const [min, max] = QUANTIFIERS[symbol] ?? [Number(least), comma ? Number(most || Infinity) : Number(least)];
    if (max < min) this.fail('a repetition ends before it starts');
    const repeat: RegexNode = { kind: 'repeat', body, min, max, isLazy: manner === '?' };
    return manner === '+' ? { kind: 'atomic', body: repeat } : repeat;
  }

  private atom(): RegexNode {
    if (this.take(/\(/y)) return this.nested(() => this.group());
    if (this.take(/\[/y)) return { kind: 'character', source: sourceOf(this.brackets()) };
    const anchor = this.take(/[.^$]/y);
    if (anchor) return this.lineAware(anchor[0]);
    if (this.take(/[*+?{]/y)) this.fail('a quantifier repeats nothing');
    const assertion = this.take(/\\([bBAzZ])/y);
    if (assertion) return { kind: 'assertion', source: ASSERTIONS[assertion[1]] };
    if (this.take(/\\R/y)) return new RegexParser('\\r\\n|\\v').parse().root;
    const group = this.referencedGroup();
    if (group !== undefined)
      return this.flags.includes('i') ? this.refuse('A back reference under (?i)') : { kind: 'reference', group };
    const member = this.member();
    const set = this.folded(typeof member === 'number' ? single(member) : member);
    const isLiteral = typeof member === 'number' && set.ranges.length === 1;
    return { kind: 'character', source: sourceOf(set), literal: isLiteral ? String.fromCodePoint(member) : undefined };
  }

  private lineAware(symbol: string): RegexNode {
    const ends = this.flags.includes('d') ? '\\n' : LINE_ENDS;
    if (symbol === '.') return { kind: 'character', source: this.flags.includes('s') ? ANY_CHARACTER : `[^${ends}]` };
    if (!this.flags.includes('m')) return { kind: 'assertion', source: symbol === '^' ? '^' : END_OF_LAST_LINE };
    const edge = symbol === '^' ? `(?<=^|[${ends}])(?!$)` : `(?=[${ends}]|$)`;
    return { kind: 'assertion', source: this.flags.includes('d') ? edge : `${edge}(?!(?<=\\r)\\n)` };
  }

  private referencedGroup(): number | undefined {
    const named = this.take(/\\k<(\w+)>/y);
    if (named) return this.groupNames.get(named[1]) ?? this.fail(`no group is named ${named[1]}`);
    const first = this.take(/\\([1-9])/y);
    if (!first) return undefined;
    let group = Number(first[1]);
    while (/\d/.test(this.text.charAt(this.at)) && Number(group + this.text[this.at]) <= this.groupCount) {
      group = Number(group + this.text[this.at++]);
    }
    return group;
  }

  private group(): RegexNode {
    const outerFlags = this.flags;
    const wrap = this.groupOpening();
    const body = this.choice();
    if (!this.take(/\)/y)) this.fail('a ( is not closed');
    this.flags = outerFlags;
    return wrap(body);
  }

  private groupOpening(): (body: RegexNode) => RegexNode {
    const look = this.take(/\?<?[=!]/y);
    if (look) return (body) => ({ kind: 'look', opening: look[0], body });
    if (this.take(/\?>/y)) return (body) => ({ kind: 'atomic', body });
    const flags = this.take(/\?([a-zA-Z]*)(?:-([a-zA-Z]*))?:/y);
    if (flags) {
      this.setFlags(flags);
      return (body) => body;
    }
    this.groupCount++;
    const name = this.take(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (name && this.groupNames.has(name)) this.fail(`two groups are named ${name}`);
    if (name) this.groupNames.set(name, this.groupCount);
    return (body) => ({ kind: 'capture', body });
  }

  private folded(set: CharacterSet): CharacterSet {
    return this.flags.includes('i') ? inBothCases(set, this.flags.includes('u')) : set;
  }

  /** What follows a `[`. */
  private brackets(): CharacterSet {
    const isNegated = this.take(/\^/y);
    const operands: CharacterSet[][] = [[]];
    do {
      if (this.take(/&&/y)) operands.push([]);
      else operands[operands.length - 1].push(this.take(/\[/y) ? this.nested(() => this.brackets()) : this.span());
      this.skipComments();
    } while (!this.take(/\]/y));
    const sets = operands.filter((parts) => parts.length > 0).map(union);
    if (sets.length === 0) this.fail('&& has no operand');
    const set = sets.reduce(intersection);
    return isNegated ? complement(set) : set;
  }

  private span(): CharacterSet {
    const first = this.member();
    if (typeof first !== 'number') return this.folded(first);
    const last = this.take(/-(?![[\]])/y) ? this.member() : first;
    if (typeof last !== 'number' || last < first) this.fail('a range ends before it starts');
    return this.folded({ ranges: [[first, last]] });
  }

  /** A code point, or the set that an escape stands for. */
  private member(): number | CharacterSet {
    const named = this.take(/\\([pP])(?:\{([\w=]+)\}|(\w))/y);
    if (named) return property(named[2] ?? named[3], named[1] === 'P') ?? this.refuse(`The property ${named[0]}`);
    const pair = this.take(/\\u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/y);
    if (pair) return String.fromCharCode(...pair.slice(1).map((half) => Number.parseInt(half, 16))).codePointAt(0) ?? 0;
    const hex = this.take(/\\(?:x\{0*((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|x([\da-fA-F]{2})|u([\da-fA-F]{4}))/y);
    if (hex) return Number.parseInt(hex[1] ?? hex[2] ?? hex[3], 16);
    const octal = this.take(/\\0([0-3][0-7]{2}|[0-7]{1,2})/y);
    if (octal) return Number.parseInt(octal[1], 8);
    const control = this.take(/\\c(.)/sy);
    if (control) return control[1].charCodeAt(0) ^ 64;
    const letter = this.take(/\\([a-zA-Z\d])/y)?.[1];
    if (letter && 'GXN'.includes(letter)) this.refuse(`\\${letter}`);
    if (letter) return CONTROLS[letter] ?? shorthand(letter) ?? this.fail(`\\${letter} is no escape`);
    const plain = this.take(/\\(.)|[^\\]/suy) ?? this.fail('it ends too soon');
    return (plain[1] ?? plain[0]).codePointAt(0) as number;
  }
}

export const parseRegex = (pattern: string): ParsedRegex => new RegexParser(pattern).parse();
