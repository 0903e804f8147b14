// ORC's encodings of integers. Every run is measured against the end of the input before it is decoded, and the input
// must be followed by 16 spare bytes.

const SHORT_REPEAT = 0;
const DIRECT = 1;
const PATCHED_BASE = 2;
/** In place of a number of values: the input ends within the run, or the run is impossible. */
const CUT = 0;
const DAMAGED = -1;

/** Where the next run starts, and where the input ends. */
@unmanaged
class Input {
  at: usize;
  end: usize;
}

function unzigzag(value: u64): u64 {
  return (value >> 1) ^ -(value & 1);
}

function widthOf(code: u32): u32 {
  return code < 24 ? code + 1 : code < 28 ? 2 * code - 22 : 8 * code - 184;
}

/** The least width that has a code. */
function codedWidth(bits: u32): u32 {
  return bits <= 24 ? bits : bits <= 32 ? (bits + 1) & ~1 : (bits + 7) & ~7;
}

/** Big-endian. The widths over 56 are whole bytes, so one load holds any value. */
function bitsAt(start: usize, bit: u32, width: u32): u64 {
  return (bswap<u64>(load<u64>(start + (bit >> 3))) << u64(bit & 7)) >> u64(64 - width);
}

function packedSize(count: u32, width: u32): u32 {
  return (count * width + 7) >> 3;
}

/** Stores a varint, and gives the address after it, or one past `end` if it is cut or over 64 bits. */
function takeVarint(at: usize, end: usize, out: usize): usize {
  let value: u64 = 0;
  for (let shift: u64 = 0; at < end && shift < 64; shift += 7) {
    const byte = load<u8>(at++);
    value |= u64(byte & 127) << shift;
    if (byte >= 128) continue;
    store<u64>(out, value);
    return at;
  }
  return end + 1;
}

function fillSteps(out: usize, count: u32, first: u64, step: u64): void {
  for (let i: u32 = 0; i < count; i++) store<u64>(out + 8 * i, first + step * u64(i));
}

function finish(input: Input, next: usize, count: u32): i32 {
  if (next > input.end) return CUT;
  input.at = next;
  return count;
}

function varints(input: Input, at: usize, out: usize, count: u32, isSigned: bool): i32 {
  for (let i: u32 = 0; i < count; i++, out += 8) {
    at = takeVarint(at, input.end, out);
    if (isSigned) store<u64>(out, unzigzag(load<u64>(out)));
  }
  return finish(input, at, count);
}

function firstVersionRun(input: Input, out: usize, isSigned: bool): i32 {
  const at = input.at;
  const control = i32(load<i8>(at));
  if (control < 0) return varints(input, at + 1, out, -control, isSigned);
  if (varints(input, at + 2, out, 1, isSigned) === CUT) return CUT;
  fillSteps(out, control + 3, load<u64>(out), i64(load<i8>(at + 1)));
  return control + 3;
}

function patchedRun(input: Input, out: usize, count: u32, width: u32): i32 {
  const third = u32(load<u8>(input.at, 2));
  const fourth = u32(load<u8>(input.at, 3));
  const baseWidth = 8 * ((third >> 5) + 1);
  const patchWidth = widthOf(third & 31);
  const entryWidth = codedWidth(patchWidth + (fourth >> 5) + 1);
  const values = input.at + 4 + (baseWidth >> 3);
  const patches = values + packedSize(count, width);
  const next = patches + packedSize(fourth & 31, entryWidth);
  if (next > input.end) return CUT;
  if (entryWidth > 64) return DAMAGED;

  const sign = u64(1) << u64(baseWidth - 1);
  const written = bitsAt(input.at + 4, 0, baseWidth);
  const base = written & sign ? -(written ^ sign) : written;
  for (let i: u32 = 0; i < count; i++) store<u64>(out + 8 * i, base + bitsAt(values, i * width, width));
  let index: u64 = 0;
  for (let i: u32 = 0; i < (fourth & 31); i++) {
    const entry = bitsAt(patches, i * entryWidth, entryWidth);
    index += entry >> u64(patchWidth);
    if (index >= u64(count)) return DAMAGED;
    const target = out + 8 * usize(index);
    store<u64>(target, load<u64>(target) + ((entry & ((u64(1) << u64(patchWidth)) - 1)) << u64(width)));
  }
  return finish(input, next, count);
}

function deltaRun(input: Input, out: usize, count: u32, widthCode: u32, isSigned: bool): i32 {
  const deltas = takeVarint(takeVarint(input.at + 2, input.end, out), input.end, out + 8);
  const step = unzigzag(load<u64>(out, 8));
  let value = isSigned ? unzigzag(load<u64>(out)) : load<u64>(out);
  fillSteps(out, widthCode === 0 ? count : 2, value, step);
  if (widthCode === 0 || count <= 2) return finish(input, deltas, count);

  const width = widthOf(widthCode);
  const next = deltas + packedSize(count - 2, width);
  if (next > input.end) return CUT;
  value += step;
  for (let i: u32 = 2; i < count; i++) {
    const delta = bitsAt(deltas, (i - 2) * width, width);
    value += i64(step) < 0 ? -delta : delta;
    store<u64>(out + 8 * i, value);
  }
  return finish(input, next, count);
}

function secondVersionRun(input: Input, out: usize, isSigned: bool): i32 {
  const at = input.at;
  const head = u32(load<u8>(at));
  if (head >> 6 === SHORT_REPEAT) {
    const size = (head >> 3) + 1;
    const value = bitsAt(at + 1, 0, 8 * size);
    fillSteps(out, (head & 7) + 3, isSigned ? unzigzag(value) : value, 0);
    return finish(input, at + 1 + size, (head & 7) + 3);
  }
  const count = (((head & 1) << 8) | u32(load<u8>(at, 1))) + 1;
  const widthCode = (head >> 1) & 31;
  const width = widthOf(widthCode);
  if (head >> 6 === PATCHED_BASE) return patchedRun(input, out, count, width);
  if (head >> 6 !== DIRECT) return deltaRun(input, out, count, widthCode, isSigned);
  const next = at + 2 + packedSize(count, width);
  if (next > input.end) return CUT;
  for (let i: u32 = 0; i < count; i++) {
    const value = bitsAt(at + 2, i * width, width);
    store<u64>(out + 8 * i, isSigned ? unzigzag(value) : value);
  }
  return finish(input, next, count);
}

/**
 * Decodes whole runs of `version` 1 or 2 until `out` has `wanted` values or the input ends, and gives how many it has,
 * or -1 if a run is damaged. `out` needs room for 512 more. Version 0 is varints with no runs.
 */
export function readIntegers(state: usize, version: u32, isSigned: bool, out: usize, have: u32, wanted: u32): i32 {
  const input = changetype<Input>(state);
  while (have < wanted && input.at < input.end) {
    const to = out + 8 * have;
    let count: i32;
    if (version === 2) count = secondVersionRun(input, to, isSigned);
    else count = version === 1 ? firstVersionRun(input, to, isSigned) : varints(input, input.at, to, 1, isSigned);
    if (count === DAMAGED) return DAMAGED;
    if (count === CUT) break;
    have += count;
  }
  return have;
}

/** Cuts 64-bit values to `width` bytes, and gives 0 if one lies outside the bounds. */
export function narrow(out: usize, values: usize, count: u32, width: u32, least: i64, most: i64): i32 {
  for (let i: u32 = 0; i < count; i++) {
    const value = load<i64>(values + 8 * i);
    if (value < least || value > most) return 0;
    store<i64>(out + width * i, value);
  }
  return 1;
}

/** Multiplies each decimal up from its own scale, and gives 0 if one has a greater scale or more than 18 digits. */
export function raiseScales(values: usize, scales: usize, count: u32, scale: i64): i32 {
  const limit: i64 = 100_000_000_000_000_000;
  for (let i: u32 = 0; i < count; i++) {
    let value = load<i64>(values + 8 * i);
    let own = load<i64>(scales + 8 * i);
    for (; own < scale && value !== 0; own++, value *= 10) if (value >= limit || value <= -limit) return 0;
    if (own > scale && value !== 0) return 0;
    store<i64>(values + 8 * i, value);
  }
  return 1;
}

/** Turns seconds after `epoch` into microseconds after 1970, in place. */
export function joinTimestamps(seconds: usize, fractions: usize, count: u32, epoch: i64): void {
  for (let i: u32 = 0; i < count; i++) {
    // The low three bits count the zeros that were cut off, less one.
    const fraction = load<i64>(fractions + 8 * i);
    let nanos = fraction >> 3;
    if (fraction & 7) for (let zeros = fraction & 7; zeros >= 0; zeros--) nanos *= 10;
    let whole = load<i64>(seconds + 8 * i) + epoch;
    // Writers round milliseconds towards zero to get the seconds.
    if (whole < 0 && nanos > 999_999) whole--;
    store<i64>(seconds + 8 * i, whole * 1_000_000 + nanos / 1000);
  }
}

/** Puts values of `width` bytes at the rows that are valid, and zeros at the others. */
export function spread(out: usize, values: usize, valid: usize, count: u32, width: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const isValid = load<u8>(valid + row) !== 0;
    v128.store(out + row * width, isValid ? v128.load(values) : i64x2.splat(0));
    if (isValid) values += width;
  }
}
