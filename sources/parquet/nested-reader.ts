import { type Arena, columnOf, isBigintType, type Value, valueReader } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import type { RowReader } from './flat-reader.ts';
import type { Page, PageReader } from './page-reader.ts';
import type { Leaf, Shape } from './schema.ts';

const DISAGREE = 'the levels of nested values disagree';

/** Steps through the levels and values of one leaf, across pages. */
class LeafCursor {
  private page: Page | undefined;
  private arena: Arena | undefined;
  private valueAt: (index: number) => Value = () => null;
  private level = 0;
  private levelCount = 0;
  private value = 0;

  constructor(
    private readonly leaf: Leaf,
    private readonly pages: PageReader,
  ) {}

  get definition(): number {
    return this.current().definitions?.[this.level] ?? this.leaf.definition;
  }

  /** The list that the next value continues, counting from the outermost; 0 if it starts a row or there is none. */
  get repetition(): number {
    if (this.level === this.levelCount && !this.pages.hasNext) return 0;
    return this.current().repetitions?.[this.level] ?? 0;
  }

  take(): Value {
    const isPresent = this.definition === this.leaf.definition;
    this.level++;
    return isPresent ? this.valueAt(this.value++) : null;
  }

  private current(): Page {
    if (this.page && this.level < this.levelCount) return this.page;
    const location = this.pages.next();
    this.arena?.dispose();
    this.arena = this.pages.arena.child();
    this.page = this.pages.decode(location, this.arena, false);
    this.valueAt = valueReader(this.page.values, this.leaf.type);
    [this.level, this.value, this.levelCount] = [0, 0, location.header.valueCount];
    return this.page;
  }
}

/** Gives a function that reads the next value of `shape`. */
function assembler(shape: Shape, cursorOf: (leaf: Leaf) => LeafCursor): () => Value {
  const cursors = shape.leaves.map(cursorOf);
  const [first] = cursors;
  if (shape.kind === 'leaf') {
    if (!isBigintType(shape.type)) return () => first.take();
    // An INT in one file may be a BIGINT in the table.
    return () => {
      const value = first.take();
      return typeof value === 'number' ? BigInt(value) : value;
    };
  }
  /** A NULL or an empty list takes one level in each leaf below it. */
  const absent = (value: Value): Value => {
    for (const cursor of cursors) check(cursor.take() === null, DISAGREE);
    return value;
  };
  if (shape.kind === 'struct') {
    const fields = shape.fields.map((field) => assembler(field, cursorOf));
    const { slots, type } = shape;
    const blank: Value[] = type.kind === 'struct' ? type.fields.map(() => null) : [];
    return () => {
      if (first.definition < shape.definition) return absent(null);
      const struct = blank.slice();
      for (let i = 0; i < fields.length; i++) {
        const value = fields[i]();
        if (i < slots.length) struct[slots[i]] = value;
      }
      return struct;
    };
  }
  const element = assembler(shape.element, cursorOf);
  return () => {
    const { definition } = first;
    if (definition <= shape.definition) return absent(definition < shape.definition ? null : []);
    const elements = [element()];
    while (first.repetition > shape.repetition) elements.push(element());
    return elements;
  };
}

/** Reads an array, map or struct column, given the pages of each of its leaves. */
export function nestedReader(shape: Shape, pages: readonly PageReader[]): RowReader {
  const cursors = shape.leaves.map((leaf, i) => new LeafCursor(leaf, pages[i]));
  const assemble = assembler(shape, (leaf) => cursors[shape.leaves.indexOf(leaf)]);
  let position = 0;
  function nextRow(): Value {
    const value = assemble();
    for (const cursor of cursors) check(cursor.repetition === 0, DISAGREE);
    position++;
    return value;
  }
  return (start, count) => {
    while (position < start) nextRow();
    return columnOf(shape.type, Array.from({ length: count }, nextRow));
  };
}
