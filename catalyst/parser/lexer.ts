import { defineError, limitExceeded } from '../../core/errors.ts';

const unclosedComment = defineError('UNCLOSED_BRACKETED_COMMENT', () => 'This comment has no `*/`. Comments nest.');

export const syntaxError = defineError(
  'PARSE_SYNTAX_ERROR',
  (p: { found: string; expected: string }) => `Syntax error at ${p.found}: expected ${p.expected}.`,
);

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'end';
  /** The text, without quotes and escapes. */
  readonly value: string;
  /** What the grammar matches: a word in upper case, a symbol, and otherwise the empty string. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
  /** What the hint comments before it say. */
  readonly hints: string | undefined;
}

export const MAX_SQL_LENGTH = 16_000_000;

const BLANKS = /(?:\s+|--[^\r\n]*)+/y;
const NUMBER = /(?:\d+\.\d*|\.\d+|\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\p{N}_])/iuy;
const WORD = /[\p{L}\p{N}_]+/uy;
const SYMBOL = /<=>|>>>|<>|!=|<=|>=|==|!<|!>|\|\||\|>|::|->|=>|<<|>>|[-+*/%=<>(),.;:?[\]{}&|^~!]/y;
const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([01][0-7]{2})|([\s\S]))/g;
const ESCAPED: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function unescapeText(text: string): string {
  return text.replace(ESCAPE, (_, short, long, octal, other) => {
    if (other !== undefined) return ESCAPED[other] ?? other;
    return String.fromCodePoint(
      Math.min(octal ? Number.parseInt(octal, 8) : Number.parseInt(short ?? long, 16), 0x10ffff),
    );
  });
}

class Lexer {
  private at = 0;

  constructor(private readonly text: string) {}

  next(previous: Token | undefined): Token {
    const hints = this.skipBlanks();
    const { text, at: start } = this;
    const token = (kind: Token['kind'], value: string, key = ''): Token => ({
      kind,
      value,
      key,
      start,
      end: this.at,
      hints,
    });
    const first = text[start];
    if (first === undefined) return token('end', '');
    if (first === '`') return token('quoted', this.quoted(false));
    if (first === "'" || first === '"') return token('string', unescapeText(this.quoted(true)));
    if ((first === 'r' || first === 'R') && (text[start + 1] === "'" || text[start + 1] === '"')) {
      this.at++;
      return token('string', this.quoted(false));
    }
    const continuesName =
      first === '.' && previous?.end === start && (previous.kind === 'quoted' || previous.key === ')');
    const number = continuesName ? undefined : this.match(NUMBER);
    if (number) return token('number', number);
    const word = this.match(WORD);
    if (word) return token('word', word, word.toUpperCase());
    const symbol = this.match(SYMBOL);
    if (symbol) return token('symbol', symbol, symbol);
    throw syntaxError(
      { found: `'${first}'`, expected: 'a name, a value or an operator' },
      { at: { text, start, end: start + 1 } },
    );
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return undefined;
    const matched = this.text.slice(this.at, pattern.lastIndex);
    this.at = pattern.lastIndex;
    return matched;
  }

  /** Gives the text of the hints among the comments that it passes. */
  private skipBlanks(): string | undefined {
    let hints: string | undefined;
    this.match(BLANKS);
    while (this.text.startsWith('/*', this.at)) {
      const start = this.at;
      let depth = 0;
      do {
        if (this.at >= this.text.length) throw unclosedComment({}, { at: { text: this.text, start, end: start + 2 } });
        const change = this.text.startsWith('/*', this.at) ? 1 : this.text.startsWith('*/', this.at) ? -1 : 0;
        depth += change;
        this.at += change === 0 ? 1 : 2;
      } while (depth > 0);
      if (this.text[start + 2] === '+') hints = `${hints ?? ''} ${this.text.slice(start + 3, this.at - 2)}`;
      this.match(BLANKS);
    }
    return hints;
  }

  /** The text between quotes, in which a doubled quote is one. Backslash escapes are kept as they are. */
  private quoted(hasEscapes: boolean): string {
    const { text, at: start } = this;
    const quote = text[start];
    let value = '';
    for (let from = ++this.at; this.at < text.length; this.at++) {
      if (hasEscapes && text[this.at] === '\\') {
        this.at++;
      } else if (text[this.at] === quote) {
        value += text.slice(from, this.at++);
        if (text[this.at] !== quote) return value;
        from = this.at;
      }
    }
    throw this.unclosed(start, `a closing ${quote}`);
  }

  private unclosed(start: number, expected: string): Error {
    return syntaxError({ found: 'the end of the text', expected }, { at: { text: this.text, start, end: start + 1 } });
  }
}

/** The last token is always an `end`. */
export function tokenize(text: string): Token[] {
  if (text.length > MAX_SQL_LENGTH) throw limitExceeded({ what: 'The length of the SQL text', limit: MAX_SQL_LENGTH });
  const lexer = new Lexer(text);
  const tokens: Token[] = [];
  do tokens.push(lexer.next(tokens.at(-1)));
  while (tokens[tokens.length - 1].kind !== 'end');
  return tokens;
}
