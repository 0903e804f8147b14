import type { Shape } from './shape.ts';

/** The kernels' limit too. */
const DEEPEST = 64;
const BLANKS = /[ \n\r\t]*/y;
const PLAIN_TEXT = /[ !#-[\]-\uffff]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

export class SyntaxFault extends Error {
  constructor(
    readonly index: number,
    readonly expected: string,
  ) {
    super(`expected ${expected}`);
  }
}

/** Walks JSON text slowly, to learn its shape or to say where it is malformed. `JSON.parse` would round long numbers. */
export class JsonWalker {
  private at = 0;

  constructor(private readonly text: string) {}

  record(shape?: Shape): void {
    this.match(BLANKS);
    if (this.text[this.at] !== '{') throw new SyntaxFault(this.at, 'an object, as each record must be one');
    this.value(shape, 0);
  }

  expect(mark: string, expected = `'${mark}'`): void {
    if (!this.take(mark)) throw new SyntaxFault(this.at, expected);
  }

  private value(shape: Shape | undefined, depth: number): void {
    this.match(BLANKS);
    const first = this.text[this.at];
    if (first === '{') {
      const memberOf = shape?.addObject();
      this.list('}', depth, () => {
        const key = this.string();
        this.expect(':');
        this.value(memberOf?.(JSON.parse(key)), depth + 1);
      });
    } else if (first === '[') {
      const element = shape?.addArray();
      this.list(']', depth, () => this.value(element, depth + 1));
    } else {
      const word = first === '"' ? this.string() : this.match(WORD);
      if (word === '') throw new SyntaxFault(this.at, 'a value');
      if (word !== 'null') shape?.addScalar(word);
    }
  }

  private list(closing: string, depth: number, item: () => void): void {
    if (depth >= DEEPEST) throw new SyntaxFault(this.at, `no more than ${DEEPEST} levels of nesting`);
    this.at++;
    if (this.take(closing)) return;
    do item();
    while (this.take(','));
    this.expect(closing, `',' or '${closing}'`);
  }

  private string(): string {
    this.expect('"', 'a key in double quotes');
    const start = this.at - 1;
    do this.match(PLAIN_TEXT);
    while (this.match(ESCAPE) !== '');
    if (this.text[this.at] !== '"') throw new SyntaxFault(this.at, 'a closing quote or a valid escape');
    return this.text.slice(start, ++this.at);
  }

  private take(mark: string): boolean {
    this.match(BLANKS);
    if (this.text[this.at] !== mark) return false;
    this.at++;
    return true;
  }

  private match(pattern: RegExp): string {
    const start = this.at;
    pattern.lastIndex = start;
    if (pattern.test(this.text)) this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }
}
