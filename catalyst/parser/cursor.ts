import { limitExceeded, type Origin, type QuernError } from '../../core/errors.ts';
import type { Relation } from '../syntax/relations.ts';
import type { Term } from '../syntax/terms.ts';
import { identifierClause, qualifiedIdentifier } from './identifiers.ts';
import { syntaxError, type Token, tokenize } from './lexer.ts';

/** What a parameter marker stands for. Several terms fill an IN list. */
export type Argument =
  | { readonly terms: readonly Term[]; readonly term: () => Term; readonly table?: Relation }
  | { readonly relation: Relation };

/** Finds the argument for `:name`, or for the `?` at a position. */
export type ArgumentLookup = (marker: string | number) => Argument | undefined;

export const MAX_NESTING = 200;

/** A position in the tokens of one text, with the moves that every part of the grammar makes. */
export class Cursor {
  private tokens: Token[];
  private index = 0;
  private depth = 0;
  /** The number of `?` markers read so far. */
  positionalCount = 0;

  constructor(
    readonly text: string,
    readonly findArgument: ArgumentLookup = () => undefined,
  ) {
    this.tokens = tokenize(text);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.index++;
    return token;
  }

  /** Whether these keywords or symbols come next, in this order. */
  at(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  /** Moves past these keywords or symbols, if they come next. */
  accept(...keys: string[]): boolean {
    const found = this.at(...keys);
    if (found) this.index += keys.length;
    return found;
  }

  /** Moves past whichever of `keys` comes next, and gives it. */
  acceptOneOf<Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) throw this.unexpected(/^\w/.test(key) ? key : `'${key}'`);
  }

  expectOneOf<Key extends string>(...keys: Key[]): Key {
    const key = this.acceptOneOf(...keys);
    if (!key) throw this.unexpected(keys.join(' or '));
    return key;
  }

  /** Takes one `>`, also from the front of a `>>` that closes two type arguments. */
  expectClosingAngle(): void {
    const token = this.peek();
    if (!token.key.startsWith('>>')) this.expect('>');
    else this.tokens = this.tokens.with(this.index, { ...token, key: token.key.slice(1), start: token.start + 1 });
  }

  expectEnd(): void {
    if (this.peek().kind !== 'end') throw this.unexpected('the end of the statement');
  }

  unexpected(expected: string): QuernError {
    const { kind, start, end } = this.peek();
    const found = kind === 'end' ? 'the end of the text' : `'${this.text.slice(start, Math.min(end, start + 40))}'`;
    return syntaxError({ found, expected }, { at: { text: this.text, start, end } });
  }

  atName(ahead = 0): boolean {
    const { kind } = this.peek(ahead);
    return kind === 'word' || kind === 'quoted';
  }

  name(): string {
    const first = this.peek();
    const [name, ...others] = this.nameParts();
    if (others.length > 0) throw qualifiedIdentifier({}, { at: this.originFrom(first) });
    return name;
  }

  qualifiedName(): string[] {
    const parts = this.nameParts();
    while (this.atName(1) && this.accept('.')) parts.push(...this.nameParts());
    return parts;
  }

  private nameParts(): string[] {
    if (!this.atName()) throw this.unexpected('a name');
    if (!this.at('IDENTIFIER', '(')) return [this.next().value];
    this.next();
    return this.parenthesized(identifierClause);
  }

  /** A number in plain digits, where the grammar takes no expression. */
  number(): number {
    const sign = this.accept('-') ? -1 : 1;
    const value = Number(this.peek().value);
    if (this.peek().kind !== 'number' || Number.isNaN(value)) throw this.unexpected('a number');
    this.next();
    return sign * value;
  }

  /** Strings that follow each other are one. */
  string(): string {
    if (this.peek().kind !== 'string') throw this.unexpected('a string');
    let value = '';
    while (this.peek().kind === 'string') value += this.next().value;
    return value;
  }

  /** One item or more, with commas between. */
  list<T>(item: (cursor: Cursor) => T): T[] {
    const items = [item(this)];
    while (this.accept(',')) items.push(item(this));
    return items;
  }

  parenthesized<T>(inner: (cursor: Cursor) => T): T {
    this.expect('(');
    const result = this.nested(inner);
    this.expect(')');
    return result;
  }

  nameList(): string[] {
    return this.parenthesized(() => this.list(() => this.name()));
  }

  /** Every recursive part of the grammar goes through here, so that deep nesting is refused and the stack holds. */
  nested<T>(inner: (cursor: Cursor) => T): T {
    if (++this.depth > MAX_NESTING) {
      throw limitExceeded(
        { what: 'The nesting of the SQL text', limit: MAX_NESTING },
        { at: this.originFrom(this.peek()) },
      );
    }
    const result = inner(this);
    this.depth--;
    return result;
  }

  /** The position of the token after the `)` that closes the `(` at `ahead`. */
  afterParentheses(ahead: number): number {
    let [position, open] = [ahead, 0];
    do {
      const { key, kind } = this.peek(position++);
      open = kind === 'end' ? 0 : open + (key === '(' ? 1 : key === ')' ? -1 : 0);
    } while (open > 0);
    return position;
  }

  /** The text from `first` to the last token that was taken. */
  originFrom(first: Token): Origin {
    return { text: this.text, start: first.start, end: Math.max(first.end, this.tokens[this.index - 1]?.end ?? 0) };
  }
}
