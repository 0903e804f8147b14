import { Text, Timestamp } from '../../core/types.ts';
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../core/values/calendar.ts';
import { timestampFormatter } from '../../core/values/datetime-format.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import { civilFromDays, floorDivide, startOfYear, weekdayOf } from './calendar.ts';
import type { CallSite } from './call-site.ts';
import {
  digitsOf,
  type Field,
  isNamed,
  isOffset,
  type Layout,
  nameOf,
  offsetStyle,
  variesInWidth,
  ZERO,
} from './datetime-layout.ts';
import { type Bytes, present } from './sql-value.ts';
import { codeOf, writeConstant } from './text.ts';
import { Whole } from './whole.ts';
import { shiftByZone } from './zones.ts';

/** The functions that write give the position after what they wrote. */
function writeDigits(at: Address, value: Staged<I32>, count: number): Address {
  let rest = value;
  for (let i = count - 1; i >= 0; i--) {
    const tens = rest.divU(10);
    at.g.store('u8', at, rest.sub(tens.mul(10)).add(ZERO), i);
    rest = tens;
  }
  return at.add(count);
}

/** Leaves out the leading zeros that `least` digits do not need. */
function writeNumber(at: Address, value: Staged<I32>, least: number, most: number): Address {
  let next = at;
  for (let place = most - 1; place >= least; place--) {
    const leading = value.divU(10 ** place);
    writeDigits(next, leading, 1);
    next = next.add(leading.ne(0));
  }
  return writeDigits(next, value, least);
}

function writeField(at: Address, field: Field, value: Staged<I32>): Address {
  const { letter, count } = field;
  if (isNamed(field)) {
    const name = nameOf(field, value);
    at.g.copyLoosely(at, name.start, name.length);
    return at.add(name.length);
  }
  if (letter === 'S')
    return writeDigits(at, count > 6 ? value.mul(10 ** (count - 6)) : value.divU(10 ** (6 - count)), count);
  if (letter === 'D') return writeNumber(at, value, count, 3);
  if (letter === 'Q' && count === 3) return writeDigits(writeConstant(at, 'Q'), value, 1);
  return writeNumber(at, value, variesInWidth(field) && letter !== 'y' ? 1 : digitsOf(field), digitsOf(field));
}

function writeOffset(at: Address, field: Field, micros: Staged<I64>, unusual: Label): Address {
  const { g } = at;
  const { hasColon, zeroIsZ } = offsetStyle(field);
  const seconds = micros.div(MICROS_PER_SECOND).wrap();
  const size = seconds.max(g.i32(0).sub(seconds));
  unusual.jumpIf(size.remU(60).ne(0));
  const minutes = size.divU(60).remU(60);
  const isZ = zeroIsZ ? size.not() : g.i32(0);
  g.store('u8', at, isZ.choose(g.i32(codeOf('Z')), seconds.lt(0).choose(g.i32(codeOf('-')), codeOf('+'))));
  const afterHours = writeDigits(at.add(1), size.divU(3600), 2);
  const afterMinutes = writeDigits(writeConstant(afterHours, hasColon ? ':' : ''), minutes, 2);
  const dropsZeroMinutes = field.letter !== 'Z' && field.count === 1;
  return isZ.choose(at.add(1), dropsZeroMinutes ? minutes.not().choose(afterHours, afterMinutes) : afterMinutes);
}

function fieldValues(local: Staged<I64>, unusual: Label): Record<string, () => Staged<I32>> {
  const days = floorDivide(local, MICROS_PER_DAY);
  const { year, month, day } = civilFromDays(days);
  unusual.jumpIf(year.sub(1000).geU(9000));
  const timeOfDay = local.sub(days.mul(MICROS_PER_DAY));
  const seconds = timeOfDay.divU(MICROS_PER_SECOND).wrap();
  const hour = seconds.divU(3600);
  return {
    y: () => year,
    Q: () => month.add(2).divU(3),
    M: () => month,
    D: () => days.sub(startOfYear(days)).wrap().add(1),
    d: () => day,
    F: () => day.sub(1).remU(7).add(1),
    E: () => weekdayOf(days).wrap(),
    a: () => hour.geU(12),
    H: () => hour,
    k: () => hour.add(23).remU(24).add(1),
    K: () => hour.remU(12),
    h: () => hour.add(11).remU(12).add(1),
    m: () => seconds.divU(60).remU(60),
    s: () => seconds.remU(60),
    S: () => timeOfDay.wrap().sub(seconds.mul(MICROS_PER_SECOND)),
  };
}

const formatterOf = ({ letter, count }: Field): ReturnType<typeof timestampFormatter> =>
  timestampFormatter(letter.repeat(count));

/** The field as text, if that is the same for every time of the years 1000 to 9999. */
function settled(field: Field, zone: TimeZone): Layout[number] {
  const isConstant = 'GV'.includes(field.letter) || ('zOXxZ'.includes(field.letter) && zone.fixedOffset !== undefined);
  return isConstant ? { kind: 'text', text: formatterOf(field)(0n, zone) } : field;
}

/** Zones and quarters in words come from JavaScript. */
const isWorded = (field: Field): boolean =>
  ('zOZ'.includes(field.letter) && !isOffset(field)) || (field.letter === 'Q' && field.count === 4);

const LONGEST_FIELD = 'September'.length;

/** Writes the call's first argument, a date or timestamp. Jumps to `unusual` for a year that does not have four digits. */
export function writeLayout(site: CallSite, layout: Layout, unusual: Label): Bytes {
  const { g } = site;
  const [{ type, payload }] = site.args;
  const zone = type.kind === 'timestamp' ? site.zone : TimeZone.of('UTC');
  const given = payload as Whole;
  const instant = (type.kind === 'date' ? given.mul(Whole.constant(g, MICROS_PER_DAY), unusual) : given).narrow(
    unusual,
  );
  const local = shiftByZone(site, instant, 'toLocal', zone).narrow(unusual).low;
  const values = fieldValues(local, unusual);

  let room = g.i32(0);
  const writers = layout.map((written): ((at: Address) => Address) => {
    const piece = written.kind === 'field' ? settled(written, zone) : written;
    if (piece.kind === 'field' && isWorded(piece)) {
      const format = formatterOf(piece);
      const words = site.host((micros: bigint) => format(micros, zone), [present(Timestamp, instant)], Text)
        .payload as Bytes;
      room = room.add(words.length);
      return (at) => {
        g.copyLoosely(at, words.start, words.length);
        return at.add(words.length);
      };
    }
    room = room.add(
      piece.kind === 'text'
        ? Buffer.byteLength(piece.text)
        : isNamed(piece) || isOffset(piece)
          ? LONGEST_FIELD
          : digitsOf(piece) + 2,
    );
    if (piece.kind === 'text') return (at) => writeConstant(at, piece.text);
    if (isOffset(piece)) return (at) => writeOffset(at, piece, local.sub(instant.low), unusual);
    return (at) => writeField(at, piece, values[piece.letter]());
  });
  const start = site.allocator.allocate(room);
  const end = writers.reduce((at, write) => write(at), start);
  return { start, length: end.sub(start) };
}
