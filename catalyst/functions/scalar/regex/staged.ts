/**
 * Compiles the common regular expressions into the query, for ASCII text. Each part emits its test around the code of
 * all that follows it, so to backtrack is only to fall out of that code.
 */
import { range, sumOf } from '../../../../core/collections.ts';
import { QuernError } from '../../../../core/errors.ts';
import { textKernels } from '../../../../core/kernels/generated/text.ts';
import type { I32 } from '../../../../core/wasm/binary.ts';
import type { Gen, Label } from '../../../../core/wasm/gen.ts';
import type { Flag, Staged } from '../../../../core/wasm/staged.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import { END_OF_LAST_LINE, type RegexNode } from './parser.ts';
import { compilePattern, type Pattern } from './pattern.ts';

type Offset = Staged<I32>;
type Repeat = Extract<RegexNode, { kind: 'repeat' }>;
type Groups = ReadonlyMap<RegexNode, Bytes>;
/** Emits the rest of the pattern. Its code falls through if there is no match. */
type Rest = (at: Offset, groups: Groups) => void;

const ASSERTIONS = new Set(['^', '$', END_OF_LAST_LINE, '\\b', '\\B']);
/** The code after a choice is repeated for each of its branches. */
const MOST_STEPS = 200;
/** Over longer text, V8's own ways of skipping ahead make up for the cost of calling it. */
const LONGEST_TEXT = 1024;

/** The size of the code for `node`, with `rest` steps after it. It is infinite for what is not compiled. */
function stepsOf(node: RegexNode, rest: number): number {
  switch (node.kind) {
    case 'character':
      return 1 + rest;
    case 'assertion':
      return ASSERTIONS.has(node.source) ? 1 + rest : Infinity;
    case 'sequence':
      return node.items.reduceRight((after, item) => stepsOf(item, after), rest);
    case 'choice':
      return sumOf(node.items, (item) => stepsOf(item, rest));
    case 'capture':
      return stepsOf(node.body, rest + 1);
    case 'repeat':
      if (node.body.kind === 'character') return 2 + rest;
      return node.min === 0 && node.max === 1 && !canBeEmpty(node.body) ? stepsOf(node.body, rest) + rest : Infinity;
    default:
      return Infinity;
  }
}

function canBeEmpty(node: RegexNode): boolean {
  if (node.kind === 'sequence') return node.items.every(canBeEmpty);
  if (node.kind === 'choice') return node.items.some(canBeEmpty);
  if (node.kind === 'repeat') return node.min === 0 || canBeEmpty(node.body);
  return node.kind === 'capture' ? canBeEmpty(node.body) : node.kind !== 'character';
}

function capturesIn(node: RegexNode): RegexNode[] {
  const inner = 'items' in node ? node.items.flatMap(capturesIn) : 'body' in node ? capturesIn(node.body) : [];
  return node.kind === 'capture' ? [node, ...inner] : inner;
}

const isAnchored = (node: RegexNode | undefined): boolean =>
  node?.kind === 'sequence' ? isAnchored(node.items[0]) : node?.kind === 'assertion' && node.source === '^';

/** Whether the ASCII character `code` is one that `source` matches. */
function isOneOf(source: string, code: Staged<I32>): Flag {
  const { g } = code;
  const expression = new RegExp(source, 'u');
  const codes = range(128).filter((each) => expression.test(String.fromCharCode(each)));
  const isOneRange = codes.length > 0 && codes[codes.length - 1] - codes[0] < codes.length;
  if (isOneRange) return code.sub(codes[0]).ltU(codes.length);
  const bits = codes.reduce((set, each) => set | (1n << BigInt(each)), 0n);
  const [low, high] = [bits, bits >> 64n].map((half) => g.i64(BigInt.asIntN(64, half)));
  return code.ltU(64).choose(low, high).shrU(code.extendU()).wrap().and(1);
}

export interface StagedMatch {
  readonly from: Offset;
  readonly to: Offset;
  /** A group that took no part is empty. */
  group(number: number): Bytes;
}

export class StagedMatcher {
  private readonly g: Gen;

  /** Jumps to `unusual` for text that it cannot search. */
  constructor(
    private readonly pattern: Pattern,
    private readonly text: Bytes,
    unusual: Label,
  ) {
    const { start, length } = text;
    this.g = start.g;
    unusual.jumpIf(length.gt(Math.min(pattern.safeLength, LONGEST_TEXT)));
    unusual.jumpIf(this.g.call(textKernels.import('isAscii'), start, length).not());
    // `$` also matches before a last line break.
    this.g.if(length.ne(0), () => unusual.jumpIf(isOneOf('[\\r\\n]', this.codeAt(length.sub(1)))));
  }

  /** Visits the matches from left to right. `visit` may jump out. */
  forEachMatch(visit: (match: StagedMatch) => void): void {
    const { g, text } = this;
    const { root } = this.pattern;
    const captures = capturesIn(root);
    const from = g.variable(g.i32(0));
    g.loop((again) => {
      g.block((matched) => {
        this.match(root, from, new Map(), (to, groups) => {
          const group = (number: number): Bytes =>
            number === 0 ? this.slice(from, to) : (groups.get(captures[number - 1]) ?? this.slice(from, from));
          visit({ from, to, group });
          from.set(to.max(from.add(1)));
          matched.jump();
        });
        from.increment();
      });
      if (!isAnchored(root)) again.jumpIf(from.leU(text.length));
    });
  }

  slice(from: Offset, to: Offset): Bytes {
    return { start: this.text.start.add(from), length: to.sub(from) };
  }

  private match(node: RegexNode, at: Offset, groups: Groups, rest: Rest): void {
    const { g } = this;
    if (node.kind === 'character') g.if(this.has(node.source, at), () => rest(at.add(1), groups));
    else if (node.kind === 'assertion') g.if(this.holds(node.source, at), () => rest(at, groups));
    else if (node.kind === 'choice') for (const item of node.items) this.match(item, at, groups, rest);
    else if (node.kind === 'repeat') this.repeat(node, at, groups, rest);
    else if (node.kind === 'capture')
      this.match(node.body, at, groups, (to, inner) => rest(to, new Map(inner).set(node, this.slice(at, to))));
    else if (node.kind === 'sequence') {
      const before =
        (next: Rest, item: RegexNode): Rest =>
        (from, earlier) =>
          this.match(item, from, earlier, next);
      node.items.reduceRight(before, rest)(at, groups);
    }
  }

  private repeat({ body, min, max, isLazy }: Repeat, at: Offset, groups: Groups, rest: Rest): void {
    const { g } = this;
    if (body.kind !== 'character') {
      if (isLazy) rest(at, groups);
      this.match(body, at, groups, rest);
      if (!isLazy) rest(at, groups);
      return;
    }
    const [least, most] = [min, max].map((bound) => Math.min(bound, LONGEST_TEXT + 1));
    const count = g.variable(g.i32(0));
    const takesMore = (limit: number): Flag => count.lt(limit).and(this.has(body.source, at.add(count)));
    g.while(
      () => takesMore(isLazy ? least : most),
      () => count.increment(),
    );
    g.if(count.ge(least), () =>
      g.loop((again) => {
        rest(at.add(count), groups);
        const canRetry = isLazy ? takesMore(most) : count.gt(least);
        count.increment(isLazy ? 1 : -1);
        again.jumpIf(canRetry);
      }),
    );
  }

  private holds(assertion: string, at: Offset): Flag {
    if (assertion === '^') return at.not();
    if (assertion[0] !== '\\') return at.eq(this.text.length);
    const followsWord = this.g.branch(
      at.type,
      at.not(),
      () => 0,
      () => this.has('\\w', at.sub(1)),
    );
    const isBoundary = followsWord.ne(this.has('\\w', at));
    return assertion === '\\b' ? isBoundary : isBoundary.not();
  }

  private has(source: string, at: Offset): Flag {
    return at.ltU(this.text.length).and(isOneOf(source, this.codeAt(at)));
  }

  private codeAt(at: Offset): Staged<I32> {
    return this.g.load('u8', this.text.start.add(at));
  }
}

/** The call's second argument, if it is a constant pattern that can be compiled. A faulty one fails only at a row. */
export function stagedPattern({ constants: [, written] }: CallSite): Pattern | undefined {
  try {
    const pattern = typeof written === 'string' ? compilePattern(written) : undefined;
    return pattern && stepsOf(pattern.root, 4) <= MOST_STEPS ? pattern : undefined;
  } catch (error) {
    if (error instanceof QuernError) return undefined;
    throw error;
  }
}
