import { jsonKernels } from '../../core/kernels/generated/json.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Gen, Label } from '../../core/wasm/gen.ts';
import type { Address, Flag, Staged, Variable } from '../../core/wasm/staged.ts';
import type { Bytes } from './sql-value.ts';
import { codeOf } from './text.ts';

const SPACE = codeOf(' ');

/** The position of the first byte that JSON escapes, or else `end`. */
export const endOfPlainText = (start: Address, end: Address): Address =>
  start.g.call(jsonKernels.import('endOfPlainText'), start, end);

/** Moves through standard JSON in generated code, and jumps to `unusual` for anything else. It never rests on a blank. */
export class JsonCursor {
  private readonly g: Gen;
  private readonly at: Variable<I32>;
  private readonly end: Address;

  constructor(
    { start, length }: Bytes,
    readonly unusual: Label,
  ) {
    this.g = start.g;
    this.at = this.g.variable(start);
    this.end = start.add(length);
    this.moveTo(start);
  }

  isAt(symbol: string): Flag {
    return this.g.load('u8', this.at).eq(codeOf(symbol)).and(this.at.ltU(this.end));
  }

  /** Passes over a value, and gives its text. */
  value(): Bytes {
    const start = this.g.variable(this.at);
    const after = this.g.call(jsonKernels.import('endOfJsonValue'), start, this.end);
    this.unusual.jumpIf(after.not());
    this.moveTo(after);
    return { start, length: after.sub(start) };
  }

  /** Passes over a string that has no escapes, and gives what it says. Otherwise it stays, and jumps to `other`. */
  plainString(other: Label): Bytes {
    other.jumpIf(this.isAt('"').not());
    const start = this.at.add(1);
    const closing = endOfPlainText(start, this.end);
    other.jumpIf(closing.eq(this.end).or(this.g.load('u8', closing).ne(codeOf('"'))));
    this.moveTo(closing.add(1));
    return { start, length: closing.sub(start) };
  }

  /** The number of members of the array or object that comes next. */
  count(opening: '[' | '{'): Staged<I32> {
    this.unusual.jumpIf(this.isAt(opening).not());
    const count = this.g.call(jsonKernels.import('countJsonMembers'), this.at, this.end);
    this.unusual.jumpIf(count.lt(0));
    return count;
  }

  /** `visit` must pass over the element. */
  forEachElement(visit: () => void): void {
    this.list('[', ']', visit);
  }

  /** `visit` must pass over the member's value. */
  forEachMember(visit: (key: Bytes) => void): void {
    this.list('{', '}', () => {
      const key = this.plainString(this.unusual);
      this.expect(':');
      visit(key);
    });
  }

  private list(opening: string, closing: string, item: () => void): void {
    const { g } = this;
    this.expect(opening);
    g.unless(this.isAt(closing), () =>
      g.loop((again) => {
        item();
        g.if(this.isAt(','), () => {
          this.moveTo(this.at.add(1));
          again.jump();
        });
      }),
    );
    this.expect(closing);
  }

  private expect(symbol: string): void {
    this.unusual.jumpIf(this.isAt(symbol).not());
    this.moveTo(this.at.add(1));
  }

  private moveTo(position: Address): void {
    const { g, at } = this;
    at.set(position);
    g.block((done) =>
      g.loop((again) => {
        const byte = g.load('u8', at);
        done.jumpIf(byte.gtU(SPACE));
        const isBlank = [...'\t\r\n'].reduce((any, blank) => any.or(byte.eq(codeOf(blank))), byte.eq(SPACE));
        done.jumpIf(isBlank.and(at.ltU(this.end)).not());
        at.increment();
        again.jump();
      }),
    );
  }
}
