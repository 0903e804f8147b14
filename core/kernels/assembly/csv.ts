// Finding the records and fields of CSV. The text is followed by a line feed that is not part of it, which ends
// every search. These read up to 32 bytes past that. `sources/csv/splitter.ts` lays out `Syntax` and `Stop`.

const LF: u8 = 10;
const CR: u8 = 13;
const SPACE: u8 = 32;
const TAB: u8 = 9;

const TRIM_START = 1;
const TRIM_END = 2;

// Why `splitRecords` stopped.
const PAUSED = 0;
const OTHER_WIDTH = 1;
const TEXT_AFTER_QUOTE = 2;

/** A character that is not in use is 0xff, which UTF-8 never has. */
@unmanaged
class Syntax {
  separator: u8;
  quote: u8;
  escape: u8;
  comment: u8;
  keepsEmptyRows: bool;
}

@unmanaged
class Stop {
  reason: u32;
  /** The start of the first record that was not taken. */
  next: usize;
  /** How many fields of that record, or else of the last one taken, were seen. */
  fields: u32;
}

function matches(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte));
}

function findEither(from: usize, end: usize, a: u8, b: u8): usize {
  for (let at = from; at < end; at += 16) {
    const bytes = v128.load(at);
    const found = i8x16.bitmask(v128.or(matches(bytes, a), matches(bytes, b)));
    if (found !== 0) return min(at + ctz(found), end);
  }
  return end;
}

function isEscape(syntax: Syntax, at: usize): bool {
  const next = load<u8>(at + 1);
  return load<u8>(at) === syntax.escape && (next === syntax.quote || next === syntax.escape);
}

/** The quote that closes the one at `opening`, or `end`. */
function closingQuote(syntax: Syntax, opening: usize, end: usize): usize {
  let at = findEither(opening + 1, end, syntax.quote, syntax.escape);
  while (at < end) {
    if (isEscape(syntax, at)) at++;
    else if (load<u8>(at) === syntax.quote) return at;
    at = findEither(at + 1, end, syntax.quote, syntax.escape);
  }
  return end;
}

function endsField(syntax: Syntax, byte: u8): bool {
  return byte === syntax.separator || byte === LF || byte === CR;
}

function isPadding(syntax: Syntax, byte: u8): bool {
  return (byte === SPACE || byte === TAB) && byte !== syntax.separator;
}

/** A quote in the middle of a field, as in `5" nail`, is an ordinary character. */
function opensField(syntax: Syntax, text: usize, quote: usize): bool {
  let at = quote;
  while (at > text && isPadding(syntax, load<u8>(at - 1))) at--;
  return at === text || endsField(syntax, load<u8>(at - 1));
}

function isEmptyRow(syntax: Syntax, start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = load<u8>(at);
    if (byte !== syntax.separator && byte !== SPACE && byte !== TAB) return false;
  }
  return true;
}

function specialsIn(bytes: v128, quote: u8): i32 {
  return i8x16.bitmask(v128.or(v128.or(matches(bytes, LF), matches(bytes, CR)), matches(bytes, quote)));
}

function stopAt(stopAddress: usize, reason: u32, next: usize, fields: usize): void {
  const stop = changetype<Stop>(stopAddress);
  stop.reason = reason;
  stop.next = next;
  stop.fields = u32(fields);
}

/**
 * Takes up to `most` records of `width` fields, and gives their number. For each, `bounds` gets the address of every
 * field and of the byte after the last one's terminator. It needs room for 32 more addresses than that. A record of
 * another width stops the search, with its bounds written if it is narrower.
 */
export function splitRecords(
  syntaxAddress: usize,
  text: usize,
  end: usize,
  width: u32,
  most: i32,
  bounds: usize,
  stop: usize,
): i32 {
  const syntax = changetype<Syntax>(syntaxAddress);
  const separator = syntax.separator;
  const quote = syntax.quote;
  let count = 0;
  let record = text;
  let row = bounds;
  while (count < most && record < end) {
    const last = row + 4 * width;
    let cursor = row + 4;
    let at = record;
    const isComment = load<u8>(record) === syntax.comment;
    if (isComment) at = findEither(record, end, LF, CR);
    store<u32>(row, record);
    while (at < end) {
      const low = v128.load(at);
      const high = v128.load(at, 16);
      const specials = inline.always(specialsIn(low, quote)) | (inline.always(specialsIn(high, quote)) << 16);
      let separators = i8x16.bitmask(matches(low, separator)) | (i8x16.bitmask(matches(high, separator)) << 16);
      for (separators &= (specials - 1) & ~specials; separators !== 0; separators &= separators - 1) {
        store<u32>(cursor, at + ctz(separators) + 1);
        cursor += 4;
      }
      // Once is enough to know that there are too many.
      cursor = min(cursor, last + 4);
      at += ctz(specials);
      if (specials === 0) continue;
      if (load<u8>(at) !== quote) break;
      if (!opensField(syntax, record, at)) {
        at++;
        continue;
      }
      at = min(closingQuote(syntax, at, end) + 1, end);
      while (isPadding(syntax, load<u8>(at))) at++;
      if (!endsField(syntax, load<u8>(at))) {
        stopAt(stop, TEXT_AFTER_QUOTE, record, (cursor - row) >> 2);
        return count;
      }
    }
    const next = at + (load<u16>(at) === 0x0a0d ? 2 : 1);
    if (next > end) break;
    const isKept = syntax.keepsEmptyRows && cursor === last;
    if (!isComment && (isKept || !isEmptyRow(syntax, record, at))) {
      store<u32>(cursor, at + 1);
      if (cursor !== last) {
        stopAt(stop, OTHER_WIDTH, record, (cursor - row) >> 2);
        return count;
      }
      row = last + 4;
      count++;
    }
    record = next;
  }
  stopAt(stop, PAUSED, record, width);
  return count;
}

/** The address after the last line feed that is outside quotes, or `text`, which must be the start of a record. */
export function lastRecordEnd(syntaxAddress: usize, text: usize, end: usize): usize {
  const syntax = changetype<Syntax>(syntaxAddress);
  let found = text;
  let at = text;
  while (at < end) {
    const next = findEither(at, end, syntax.quote, LF);
    if (next === end) break;
    at = next + 1;
    if (load<u8>(next) === LF) found = at;
    else if (opensField(syntax, text, next)) at = closingQuote(syntax, next, end) + 1;
  }
  return found;
}

/** Copies text without its escapes, and gives the end of the copy. */
function copyUnescaped(syntax: Syntax, start: usize, end: usize, target: usize): usize {
  let to = target;
  for (let at = start; at < end; at++) {
    if (isEscape(syntax, at)) at++;
    store<u8>(to++, load<u8>(at));
  }
  return to;
}

/**
 * Writes the start and end of the text of `count` fields, whose bounds are `stride` bytes apart, to `spans`. Those
 * with escapes are copied to `spare`. `valid` gets 0 for an empty field, unless it has quotes and `keepsQuotedEmpty`.
 * Gives the number of those.
 */
export function fieldSpans(
  syntaxAddress: usize,
  bounds: usize,
  stride: usize,
  count: i32,
  trim: i32,
  keepsQuotedEmpty: bool,
  spans: usize,
  valid: usize,
  spare: usize,
): i32 {
  const syntax = changetype<Syntax>(syntaxAddress);
  const quote = syntax.quote;
  let free = spare;
  let nulls = 0;
  for (let row = 0; row < count; row++) {
    let start: usize = load<u32>(bounds + row * stride);
    let end: usize = load<u32>(bounds + row * stride, 4) - 1;
    let isPresent = start < end;
    if (load<u8>(start) <= SPACE || load<u8>(start) === quote || load<u8>(end - 1) <= SPACE) {
      let first = start;
      let last = end;
      while (first < last && isPadding(syntax, load<u8>(first))) first++;
      while (first < last && isPadding(syntax, load<u8>(last - 1))) last--;
      if (last - first >= 2 && load<u8>(first) === quote) {
        start = first + 1;
        end = last - 1;
        isPresent = keepsQuotedEmpty || start < end;
        if (findEither(start, end, syntax.escape, syntax.escape) < end) {
          end = copyUnescaped(syntax, start, end, free);
          start = free;
          free = end;
        }
      } else {
        if (trim & TRIM_START) start = first;
        if (trim & TRIM_END) end = first < last ? last : start;
        isPresent = start < end;
      }
    }
    store<u32>(spans + 8 * row, start);
    store<u32>(spans + 8 * row, end, 4);
    store<u8>(valid + row, isPresent);
    nulls += i32(!isPresent);
  }
  return nulls;
}
