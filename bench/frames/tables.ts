import type { DataFrame, Quern } from 'quern';
import { z } from 'zod';

// The files declare every column nullable. To promise more would add checks that the SQL does not have.
const int = z.int32().nullable();
const long = z.bigint().nullable();
const double = z.number().nullable();
const text = z.string().nullable();

const Event = z.object({
  id: long,
  person: int,
  ticket: long,
  sparse: long,
  email: text,
  uuid: text,
  small: int,
  kind: text,
  amount: int,
  price: double,
  skewed: int,
  rare: int,
  day: z.iso.date().nullable(),
  moment: z.stringFormat('timestamp_ntz', /^[\d-]+T[\d:.]+$/).nullable(),
  note: text,
  place: z.object({ zone: text, floor: int }).nullable(),
  tags: z.array(int).nullable(),
});
const Person = z.object({ id: int, sparse: long, email: text, uuid: text, age: int, city: text });
const Receipt = z.object({ ticket: long, amount: int });
const Band = z.object({ id: long, low: double, high: double });

/** The tables of the wide set, with their types. */
export const typedTables = (quern: Quern) => ({
  events: quern.table('events').as(Event),
  people: quern.table('people').as(Person),
  receipts: quern.table('receipts').as(Receipt),
  bands: quern.table('bands').as(Band),
});

/** Queries as DataFrame calls, each under the name of its file in `queries/wide`. */
export type Frames = Record<
  string,
  (tables: ReturnType<typeof typedTables>) => Pick<DataFrame, 'schema' | 'explain'> & {
    collect(options: { rowMode: 'array' }): Promise<unknown[]>;
  }
>;
