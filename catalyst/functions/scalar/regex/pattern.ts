/**
 * Runs Java's regular expressions so that none can hang a query. V8 runs a pattern on text for which backtracking is
 * sure to be quick. Longer text goes to RE2JS, which takes linear time, or, if the pattern needs what RE2 lacks, to V8
 * under a time limit.
 */
import type { RE2JS } from 're2js';
import { lazy, range, remembering } from '../../../../core/collections.ts';
import { defineError, limitExceeded, messageOf } from '../../../../core/errors.ts';
import { requireLibrary } from '../../../../core/libraries.ts';
import { checkTime } from '../../../../core/watchdog.ts';
import { LONGEST_STRING } from '../text/bytes.ts';
import { longestSafeText } from './backtracking.ts';
import { END_OF_LAST_LINE, invalidPattern, parseRegex, type RegexNode } from './parser.ts';

/** The matched text and the groups, by JavaScript's numbers. */
export type Match = readonly (string | undefined)[] & { readonly index: number };

const TIME_LIMIT_MS = 1000;
const MOST_MATCHES = 2 ** 22;
const LAST_NAMEABLE_GROUP = 99;

const tooSlow = defineError(
  'REGEX_TIME_LIMIT',
  (p: { pattern: string }) =>
    `The regular expression '${p.pattern}' took over a second on one value. Remove its nested repetition, or else its lookarounds, back references and atomic groups.`,
);

const re2js = lazy((): typeof import('re2js') => requireLibrary('re2js'));

const runWithTimeLimit = lazy(() => {
  const vm = process.getBuiltinModule('node:vm');
  const [context, script] = [vm.createContext(), new vm.Script('action()')];
  return <T>(action: () => T): T => script.runInContext(Object.assign(context, { action }), { timeout: TIME_LIMIT_MS });
});

/** JavaScript has no atomic groups, so each takes a group of its own. `slots` gives the number of each of Java's. */
function toJavaScript(root: RegexNode): { source: string; slots: number[] } {
  const slots = [0];
  let used = 0;
  const write = (node: RegexNode): string => {
    switch (node.kind) {
      case 'character':
      case 'assertion':
        return node.source;
      case 'sequence':
        return node.items.map(write).join('');
      case 'choice':
        return `(?:${node.items.map(write).join('|')})`;
      case 'capture':
        slots.push(++used);
        return `(${write(node.body)})`;
      case 'atomic': {
        const slot = ++used;
        return `(?:(?=(${write(node.body)}))\\${slot})`;
      }
      case 'look':
        return `(${node.opening}${write(node.body)})`;
      case 'repeat':
        return `(?:${write(node.body)}){${node.min},${node.max === Infinity ? '' : node.max}}${node.isLazy ? '?' : ''}`;
      case 'reference':
        return node.group < slots.length ? `(?:\\${slots[node.group]})` : '(?!)';
    }
  };
  return { source: write(root), slots };
}

const ENDS_WITH_LINE_BREAK = /[\n\r\x85\u2028\u2029]$/;

export class Pattern {
  readonly root: RegexNode;
  /** The longest text on which backtracking is sure to be quick. */
  readonly safeLength: number;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  private readonly slots: readonly number[];
  private readonly native: RegExp;
  private readonly linear = lazy(() => this.compileLinear());

  constructor(private readonly written: string) {
    const { root, groupCount, groupNames } = parseRegex(written);
    const { source, slots } = toJavaScript(root);
    [this.groupCount, this.groupNames, this.slots] = [groupCount, groupNames, slots];
    this.root = root;
    this.safeLength = longestSafeText(root);
    try {
      this.native = new RegExp(source, 'gu');
    } catch (error) {
      throw invalidPattern({ pattern: written, reason: messageOf(error) }, { cause: error });
    }
  }

  test(text: string): boolean {
    if (text.length > this.safeLength) return this.find(text, 0) !== null;
    this.native.lastIndex = 0;
    return this.native.test(text);
  }

  /** The first match at or after `from`. */
  find(text: string, from: number): Match | null {
    if (text.length <= this.safeLength) return this.findNatively(text, from);
    return this.findCarefully(text, (find) => find(from));
  }

  /** Visits the matches in order, until `visit` gives `false`. None is kept, since there may be millions. */
  forEachMatch(text: string, visit: (match: Match) => unknown): void {
    const walk = (find: (at: number) => Match | null): void => {
      for (let match = find(0), count = 1; match && visit(match) !== false; count++) {
        if (count > MOST_MATCHES)
          throw limitExceeded({ what: 'The number of matches in one value', limit: MOST_MATCHES });
        checkTime();
        const next = match.index + (match[0]?.length || ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1));
        match = next > text.length ? null : find(next);
      }
    };
    if (text.length <= this.safeLength) walk((at) => this.findNatively(text, at));
    else this.findCarefully(text, walk);
  }

  /** A quick way to replace each match by pieces of text and numbers of groups. It declines text that is too long. */
  replacer(parts: readonly (string | number)[]): (text: string) => string | undefined {
    const spell = (part: string | number): string => {
      if (typeof part === 'string') return part.split('$').join('$$');
      return part === 0 ? '$&' : `$${String(this.slots[part]).padStart(2, '0')}`;
    };
    const template = parts.map(spell).join('');
    const canName = this.slots.every((slot) => slot <= LAST_NAMEABLE_GROUP);
    const longest = canName ? Math.min(this.safeLength, Math.sqrt(LONGEST_STRING / (template.length + 1))) : -1;
    return (text) => (text.length <= longest ? text.replace(this.native, template) : undefined);
  }

  /** A group by Java's number. It is `undefined` if it took no part in the match. */
  group(match: Match, number: number): string | undefined {
    return match[this.slots[number]];
  }

  private findNatively(text: string, from: number): Match | null {
    this.native.lastIndex = from;
    return this.native.exec(text);
  }

  private findCarefully<T>(text: string, search: (find: (from: number) => Match | null) => T): T {
    const needsLookahead = this.native.source.includes(END_OF_LAST_LINE) && ENDS_WITH_LINE_BREAK.test(text.slice(-1));
    const matcher = needsLookahead ? undefined : this.linear()?.matcher(text);
    if (matcher) {
      const groups = (): (string | undefined)[] => range(this.groupCount + 1).map((i) => matcher.group(i) ?? undefined);
      return search((from) => (matcher.find(from) ? Object.assign(groups(), { index: matcher.start() }) : null));
    }
    try {
      return runWithTimeLimit()(() => search((from) => this.findNatively(text, from)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw tooSlow({ pattern: this.written }, { cause: error });
    }
  }

  private compileLinear(): RE2JS | null {
    const { RE2JS, RE2JSException } = re2js();
    const source = this.native.source.split(END_OF_LAST_LINE).join('$');
    if (/\(\?<?[=!]|\\[1-9]/.test(source)) return null;
    try {
      return RE2JS.compile(source.replace(/\\u(?:\{(\w+)\}|(\w{4}))/g, '\\x{$1$2}').replaceAll('{Script=', '{'));
    } catch (error) {
      if (error instanceof RE2JSException) return null;
      throw error;
    }
  }
}

export const compilePattern = remembering((written) => new Pattern(written));
