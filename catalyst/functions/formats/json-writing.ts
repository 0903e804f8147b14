/** Writes JSON in generated code. A single value that has no plain spelling goes to JavaScript. */
import { type DataType, isDatetime, type MapType, type StructType, Text } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { plainLayout } from '../../codegen/datetime-layout.ts';
import { writeLayout } from '../../codegen/datetime-writing.ts';
import { endOfPlainText } from '../../codegen/json-cursor.ts';
import { forEachElement, forEachEntry, sequenceElement } from '../../codegen/sequence.ts';
import { type Bytes, present, type SqlValue } from '../../codegen/sql-value.ts';
import { TextBuilder } from '../../codegen/text.ts';
import { plainWriter } from '../scalar/cast-plain-text.ts';
import { quote } from './json-text.ts';
import { jsonPrinter, keyWriter } from './json-values.ts';
import type { Options } from './options.ts';
import { writtenPattern } from './scalar-text.ts';

/** Smaller decimals are written with an exponent. */
const MOST_PLAIN_SCALE = 6;

class StagedJsonWriter {
  readonly text: TextBuilder;

  constructor(
    private readonly site: CallSite,
    private readonly options: Options,
  ) {
    this.text = new TextBuilder(site.allocator);
  }

  write({ type, isNull, payload }: SqlValue): void {
    const { g } = this.site;
    if (isNull) g.if(isNull, () => this.text.add('null'));
    g.unless(isNull, () => {
      if (type.kind === 'struct') this.struct(type, payload as Bytes);
      else if (type.kind === 'map') this.map(type, payload as Bytes);
      else if (type.kind === 'array') this.array(type.element, payload as Bytes);
      else if (type.kind === 'boolean')
        g.if(
          payload as Flag,
          () => this.text.add('true'),
          () => this.text.add('false'),
        );
      else this.scalar(present(type, payload));
    });
  }

  /** `items` calls its argument before each item. */
  private list(opening: string, closing: string, items: (separate: () => void) => void): void {
    const { g } = this.site;
    const hasItem = g.variable(g.i32(0));
    this.text.add(opening);
    items(() => {
      g.if(hasItem, () => this.text.add(','));
      hasItem.set(1);
    });
    this.text.add(closing);
  }

  private array(type: DataType, array: Bytes): void {
    this.list('[', ']', (separate) =>
      forEachElement(array, type, (element) => {
        separate();
        this.write(element);
      }),
    );
  }

  private struct({ fields }: StructType, struct: Bytes): void {
    const { g } = this.site;
    const dropsNulls = this.options.flag('ignoreNullFields', true);
    this.list('{', '}', (separate) => {
      for (const [i, { name, type }] of fields.entries()) {
        const value = sequenceElement(struct, g.i32(i), type);
        g.unless(dropsNulls ? value.isNull : undefined, () => {
          separate();
          this.text.add(`${quote(name)}:`);
          this.write(dropsNulls ? present(type, value.payload) : value);
        });
      }
    });
  }

  private map(type: MapType, map: Bytes): void {
    const spellKey = keyWriter(type.key, this.options);
    this.list('{', '}', (separate) =>
      forEachEntry(map, type, (key, value) => {
        separate();
        this.scalar(key.type.kind === 'string' ? key : present(Text, this.site.host(spellKey, [key], Text).payload));
        this.text.add(':');
        this.write(value);
      }),
    );
  }

  private scalar(value: SqlValue): void {
    const { g } = this.site;
    const site = this.site.inner([value], Text, this.options.zone);
    const print: (exact: Value) => string = jsonPrinter(value.type, this.options);
    g.block((done) => {
      g.block((other) => {
        this.plainScalar(site, value, other);
        done.jump();
      });
      this.text.add(site.host(print).payload as Bytes);
    });
  }

  /** It jumps to `other` before it adds anything. */
  private plainScalar(site: CallSite, { type, payload }: SqlValue, other: Label): void {
    const write = plainWriter(type);
    if (type.kind === 'string') this.plainString(payload as Bytes, other);
    else if (isDatetime(type))
      this.plainString(writeLayout(site, plainLayout(writtenPattern(type, this.options)), other), other);
    else if (!write || (type.kind === 'decimal' && type.scale > MOST_PLAIN_SCALE)) other.jump();
    else this.text.add(write(site, payload as never, other));
  }

  private plainString(content: Bytes, other: Label): void {
    const end = content.start.add(content.length);
    other.jumpIf(endOfPlainText(content.start, end).ne(end));
    for (const part of ['"', content, '"']) this.text.add(part);
  }
}

export function writeJson(site: CallSite, value: SqlValue, options: Options): Bytes {
  const writer = new StagedJsonWriter(site, options);
  writer.write(value);
  return writer.text.built;
}
