/** Reads JSON that fits its type, in generated code. A single value that is not spelled plainly goes to JavaScript. */
import { type DataType, isDatetime, isNumeric, type MapType, type StructType, Text } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { readableLayouts } from '../../codegen/datetime-layout.ts';
import type { JsonCursor } from '../../codegen/json-cursor.ts';
import { buildSequence, sequenceOf } from '../../codegen/sequence.ts';
import { type Bytes, nullValue, type Payload, present, type SqlValue, SqlVariable } from '../../codegen/sql-value.ts';
import { codeOf, equalsConstant } from '../../codegen/text.ts';
import { checkFewKeys } from '../nested/map-keys.ts';
import { plainReader, readDatetime } from '../scalar/cast-plain-text.ts';
import { type Leniency, parseJson } from './json-text.ts';
import { jsonReader } from './json-values.ts';
import type { Options } from './options.ts';
import { givenPattern } from './scalar-text.ts';

export class StagedJsonReader {
  constructor(
    private readonly site: CallSite,
    private readonly cursor: JsonCursor,
    private readonly options: Options,
    private readonly leniency: Leniency,
  ) {}

  read(type: DataType): SqlValue {
    const { g } = this.site;
    const result = new SqlVariable(g, type);
    g.if(
      this.cursor.isAt('n'),
      () => {
        this.cursor.value();
        result.set(nullValue(g, type));
      },
      () => result.set(this.readPresent(type)),
    );
    return result.get();
  }

  readPresent(type: DataType): SqlValue {
    const { cursor, site } = this;
    switch (type.kind) {
      case 'struct':
        return present(type, this.struct(type));
      case 'map':
        return present(type, this.map(type));
      case 'array': {
        const elements = buildSequence(site.allocator, cursor.count('['), (add) =>
          cursor.forEachElement(() => add(this.read(type.element))),
        );
        return present(type, elements);
      }
      default:
        return this.scalar(type);
    }
  }

  private struct({ fields }: StructType): Bytes {
    const { g, allocator } = this.site;
    const values = fields.map(({ type }) => new SqlVariable(g, type));
    const positions = new Map(fields.map(({ name }, position) => [name, position]));
    this.cursor.forEachMember((key) =>
      g.block((done) => {
        for (const [name, position] of positions) {
          g.if(equalsConstant(key, name), () => {
            values[position].set(this.read(fields[position].type));
            done.jump();
          });
        }
        this.cursor.value();
      }),
    );
    return sequenceOf(
      allocator,
      values.map((value) => value.get()),
    );
  }

  private map(type: MapType): Bytes {
    const { cursor, site } = this;
    const map = buildSequence(site.allocator, cursor.count('{').shl(1), (add) =>
      cursor.forEachMember((key) => {
        add(present(Text, key));
        add(this.read(type.value));
      }),
    );
    checkFewKeys(map, type, cursor.unusual);
    return map;
  }

  private scalar(type: DataType): SqlValue {
    const { g } = this.site;
    const result = new SqlVariable(g, type);
    g.block((done) => {
      if (type.kind === 'string') {
        g.block((other) => {
          result.set(present(type, this.cursor.plainString(other)));
          done.jump();
        });
      }
      const token = this.cursor.value();
      const site = this.site.inner([present(Text, token)], type, this.options.zone);
      const value = site.usuallyOrNull(
        (other) => present(type, this.plainToken(site, token, other)),
        this.anyToken(type),
      );
      if (value.isNull) this.cursor.unusual.jumpIf(value.isNull);
      result.set(value);
    });
    return present(type, result.get().payload);
  }

  private plainToken(site: CallSite, token: Bytes, other: Label): Payload {
    const { g, type } = site;
    const startsWith = (letter: string): Flag => g.load('u8', token.start).eq(codeOf(letter));
    if (type.kind === 'boolean') {
      other.jumpIf(startsWith('t').or(startsWith('f')).not());
      return startsWith('t');
    }
    const read = plainReader(type);
    if (read && isNumeric(type)) return read(site, token, other);
    if (read && isDatetime(type)) {
      other.jumpIf(startsWith('"').not());
      const text = { start: token.start.add(1), length: token.length.sub(2) };
      const pattern = givenPattern(type, this.options);
      return pattern === undefined
        ? read(site, text, other)
        : readDatetime(site, readableLayouts(pattern), text, other);
    }
    other.jump();
    return nullValue(g, type).payload;
  }

  /** Gives NULL for a value that does not fit. */
  private anyToken(type: DataType): (token: string) => Value {
    const read = jsonReader(type, this.options);
    return (token) => read(parseJson(token, this.leniency) ?? null, () => {}) ?? null;
  }
}
