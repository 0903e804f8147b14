import {
  arrayOf,
  Bool,
  type DataType,
  Double,
  decimal,
  getOrCreate,
  Long,
  limitExceeded,
  MAX_PRECISION,
  mapOf,
  type Schema,
  structOf,
  Text,
  TimeZone,
  Void,
} from '../../core/connector/index.ts';
import { parserFor } from '../text/reading.ts';

export const MAX_KEYS = 20_480;
export const tooManyKeys = (): Error =>
  limitExceeded({
    what: 'The number of different keys at one place in JSON (declare a MAP for more)',
    limit: MAX_KEYS,
  });

/** From the narrowest to the widest. What fits none of them is text. */
const SCALARS = [Bool, Long, decimal(MAX_PRECISION, 0), Double].map((type) => ({
  type,
  parse: parserFor({ type }, TimeZone.of('UTC')),
}));

/** What has been seen at one place in the records. */
export class Shape {
  private scalars: typeof SCALARS | undefined;
  private members: Map<string, Shape> | undefined;
  private elements: Shape | undefined;

  /** Notes a string, a number or a boolean, as it is written. */
  addScalar(text: string): void {
    this.scalars = (this.scalars ?? SCALARS).filter(({ parse }) => parse(text) !== undefined);
  }

  /** Notes an object, and gives the shapes of its members by key. */
  addObject(): (key: string) => Shape {
    this.members ??= new Map();
    const { members } = this;
    return (key) => {
      if (members.size > MAX_KEYS) throw tooManyKeys();
      return getOrCreate(members, key, () => new Shape());
    };
  }

  /** Notes an array, and gives the shape of its elements. */
  addArray(): Shape {
    this.elements ??= new Shape();
    return this.elements;
  }

  get fields(): Schema {
    return [...(this.members ?? [])].map(([name, { type }]) => ({ name, type, nullable: true }));
  }

  /** VOID where there were only NULLs, and STRING where values of several kinds were mixed. */
  get type(): DataType {
    const { scalars, members, elements } = this;
    if ([scalars, members, elements].filter(Boolean).length > 1) return Text;
    if (scalars) return scalars[0]?.type ?? Text;
    if (members) return structOf(this.fields);
    return elements ? arrayOf(elements.type) : Void;
  }
}

function visibleType(type: DataType): DataType {
  if (type.kind === 'array') return arrayOf(visibleType(type.element));
  if (type.kind === 'map') return mapOf(type.key, visibleType(type.value));
  if (type.kind === 'struct') return structOf(visibleSchema(type.fields));
  return type.kind === 'void' ? Text : type;
}

/** As in Spark, what has only been NULL shows as STRING. */
export const visibleSchema = (fields: Schema): Schema =>
  fields.map((field) => ({ ...field, type: visibleType(field.type) }));
