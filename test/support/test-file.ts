/** The format of `test/sql/**.test`, which test/sql/README.md describes. */

export interface TestRecord {
  readonly kind: 'statement' | 'query' | 'plan';
  readonly line: number;
  /** The words after the kind: `error=CODE` gives `{ error: 'CODE' }`, and `ordered` gives `{ ordered: '' }`. */
  readonly options: Readonly<Record<string, string | undefined>>;
  readonly sql: string;
  /** The lines after `----`, if the record has that line. */
  readonly expected: readonly string[] | undefined;
  /** The record as it was written, up to `----`. */
  readonly head: string;
}

const SEPARATOR = '----';
const OPTIONS = { statement: ['error', 'at'], query: ['error', 'at', 'ordered'], plan: ['fires', 'declines'] };

const isKind = (word: string): word is TestRecord['kind'] => Object.hasOwn(OPTIONS, word);

function parseBlock(block: string, firstLine: number): TestRecord | string {
  const lines = block.split('\n');
  const start = lines.findIndex((text) => text !== '' && !text.startsWith('#'));
  if (start < 0) return block;
  const line = firstLine + start;
  const [kind, ...words] = lines[start].split(' ');
  if (!isKind(kind)) throw new Error(`Line ${line} starts no record: ${lines[start]}`);
  const options = Object.fromEntries(words.map((word) => [...word.split('='), '']));
  const unknown = Object.keys(options).find((name) => !OPTIONS[kind].includes(name));
  if (unknown) throw new Error(`Line ${line} has the unknown option ${unknown}`);
  const end = lines.includes(SEPARATOR) ? lines.indexOf(SEPARATOR) : lines.length;
  return {
    kind,
    line,
    options,
    sql: lines.slice(start + 1, end).join('\n'),
    expected: end < lines.length ? lines.slice(end + 1) : undefined,
    head: lines.slice(0, end).join('\n'),
  };
}

/** The file's blocks: records, and comments that stand alone. */
export function parseTestFile(text: string): (TestRecord | string)[] {
  let line = 1;
  return text
    .replace(/\n+$/, '')
    .split('\n\n')
    .map((block) => {
      const parsed = parseBlock(block, line);
      line += block.split('\n').length + 1;
      return parsed;
    });
}

export function printTestFile(blocks: readonly (TestRecord | string)[]): string {
  const print = ({ head, expected }: TestRecord): string =>
    expected ? [head, SEPARATOR, ...expected].join('\n') : head;
  return `${blocks.map((block) => (typeof block === 'string' ? block : print(block))).join('\n\n')}\n`;
}
