/** One CSV record as text, by the defaults of Spark: a backslash escapes a quote. */
import type { Options } from './options.ts';

interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly escaper: string;
  trim(field: string): string;
}

function dialectOf(options: Options, trimsByDefault: boolean): Dialect {
  const trimsStart = options.flag('ignoreLeadingWhiteSpace', trimsByDefault);
  const trimsEnd = options.flag('ignoreTrailingWhiteSpace', trimsByDefault);
  return {
    separator: (options.text('sep') || options.text('delimiter') || ',').replaceAll('\\t', '\t'),
    quote: options.text('quote') ?? '"',
    escaper: options.text('escape') ?? '\\',
    trim(field) {
      const rest = trimsStart ? field.trimStart() : field;
      return trimsEnd ? rest.trimEnd() : rest;
    },
  };
}

/** The text between the quote at `start` and the one that closes it, and the position after that. */
function unquote(line: string, start: number, { quote, escaper }: Dialect): { text: string; end: number } {
  let text = '';
  for (let at = start + 1; at < line.length; at++) {
    const escapes = line[at] === escaper && (line[at + 1] === quote || line[at + 1] === escaper);
    if (!escapes && line[at] === quote) return { text, end: at + 1 };
    text += line[escapes ? ++at : at];
  }
  return { text, end: line.length };
}

/** Splits a record into fields. A field with text after its closing quote is taken as it stands. */
export function recordSplitter(options: Options): (line: string) => (string | null)[] {
  const dialect = dialectOf(options, false);
  const { separator, quote, trim } = dialect;
  const nullText = options.text('nullValue') ?? '';
  return (line) => {
    const endFrom = (at: number): number => (line.includes(separator, at) ? line.indexOf(separator, at) : line.length);
    const fields: (string | null)[] = [];
    for (let start = 0; start <= line.length; ) {
      const isQuoted = trim(line.slice(start, endFrom(start)))[0] === quote;
      const quoted = isQuoted ? unquote(line, line.indexOf(quote, start), dialect) : undefined;
      const end = endFrom(quoted?.end ?? start);
      const isClean = quoted && line.slice(quoted.end, end).trim() === '';
      const text = isClean ? quoted.text || (options.text('emptyValue') ?? '') : trim(line.slice(start, end));
      fields.push(text === nullText || (text === '' && !isClean) ? null : text);
      start = end + separator.length;
    }
    return fields;
  };
}

export function recordJoiner(options: Options): (fields: readonly (string | null)[]) => string {
  const { separator, quote, escaper, trim } = dialectOf(options, true);
  const quotesAll = options.flag('quoteAll');
  const special = [separator, '\n', '\r', ...(options.flag('escapeQuotes', true) ? [quote] : [])];
  const spell = (field: string | null): string => {
    if (field === null) return options.text('nullValue') ?? '';
    const text = trim(field);
    if (text === '') return options.text('emptyValue') ?? quote + quote;
    if (quote === '' || !(quotesAll || special.some((mark) => text.includes(mark)))) return text;
    const escaped = [...text].map((letter) => (letter === quote || letter === escaper ? escaper + letter : letter));
    return quote + escaped.join('') + quote;
  };
  return (fields) => fields.map(spell).join(separator);
}
